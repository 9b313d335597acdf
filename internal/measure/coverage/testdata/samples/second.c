#include "shared.h"

static volatile int sink;

__attribute__((noinline)) int opaque(int value) { return sink += value; }
__attribute__((noinline)) void fill(int *into) { *into = sink; }

static __attribute__((noinline)) int scale(int value) { return opaque(value) << 2; }

int second(int limit) {
  int total = 0;
  for (int index = 0; index < limit; index++) {
    int wasted = index * limit;
    total += clamp(scale(index), total, limit);
  }
  return total + clamp(limit, 0, 9);
}
