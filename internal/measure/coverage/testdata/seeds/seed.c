int opaque(int);
struct pair { char tag; int value[2]; };
int total;
static inline int twice(int value) {
  int once = opaque(value), unused = once * 3;
  return opaque(once);
}
int run(int count) {
  static int calls;
  struct pair p = {'x', {count, 2}};
  for (int i = 0; i < count; i++) total += twice(i + p.value[0]);
  return calls++;
}
