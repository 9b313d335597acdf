#include "shared.h"

int counter;
static const int step = 3;
int second(int limit);

static __attribute__((noinline)) int scale(int value, int ignored) {
  static int calls;
  calls += value;
  return opaque(value) * step + calls;
}

static inline int mix(struct pair p, int rounds) {
  static int seed = 7;
  int total = seed++;
  for (int round = 0; round < rounds; round++) {
    long part = p.first ^ round;
    total += clamp((int)part, 2, (int)p.second);
  }
  return total;
}

int never_called(int value) {
  int doubled = opaque(value) * 2;
  return opaque(doubled);
}

int dispatch(int kind, int argument) {
  int cell;
  fill(&cell);
  switch (kind) {
  case 0: return scale(argument, 1);
  case 1: return scale(cell, 2) + 1;
  case 2: return opaque(7);
  case 3: { struct pair p = {argument, 'x', cell}; return mix(p, opaque(kind)); }
  case 4: return clamp(cell, argument, 90);
  }
  if (__builtin_expect(cell < 0, 0)) __builtin_trap();
  opaque(0);
  return opaque(1);
}

int main(void) { return dispatch(counter, second(counter)); }
