#include "shared.h"

namespace shapes {
template <typename T, int Size> class Ring {
public:
  static const int capacity = Size;
  Ring() : next(0) { fill(&next); }
  ~Ring() { opaque(next); }
  __attribute__((noinline)) void push(T item) {
    int slot = next++ % capacity;
    items[slot] = item;
  }
  template <typename Visit> int fold(Visit visit) const {
    int total = 0;
    for (const T &item : items)
      total += visit(item);
    return total;
  }

private:
  T items[Size];
  int next;
};

inline int sum() { return 0; }
template <typename... Rest> int sum(int first, Rest... rest) { return opaque(first) + sum(rest...); }
} // namespace shapes

#ifndef ENTRY
#define ENTRY spin
#endif

int ENTRY(int bias, int (*callback)(int, int)) {
  struct Local {
    int weight;
    int apply(int value) const { return clamp(value, weight, 100); }
  } local = {bias};
  shapes::Ring<int, 4> ring;
  for (int index = 0; index < bias; index++) ring.push(callback(index, bias));
  return ring.fold([&](int item) { return local.apply(item); }) + shapes::sum(bias, 2, bias + 1);
}
