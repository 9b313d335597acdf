/* Arithmetic, branches and switches that are folded, threaded or merged. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

int clock_digits(int seconds, int period, int *whole) {
  int quotient = seconds / period;
  if (quotient > 3) {
    int remainder = seconds % period;
    *whole = quotient;
    return remainder;
  }
  return 0;
}

int blend(int a, int b, int c, int scale) {
  int first = a * scale + 5;
  int second = b * scale + c;
  int both = first + second + 7;
  return both;
}

int count_bits(unsigned word) {
  unsigned pairs = word - ((word >> 1) & 0x55555555);
  unsigned nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  unsigned bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0f;
  return (bytes * 0x01010101) >> 24;
}

int average(unsigned char low, unsigned char high, unsigned char step) {
  float sum = (float)low + (float)high;
  float shifted = sum - (float)step;
  return (int)shifted;
}

unsigned top_bits(unsigned word, unsigned noise) {
  unsigned low = (noise * noise) & 0xf;
  unsigned mixed = (word << 8) ^ low ^ (word << 12);
  return (mixed | (word << 5)) >> 4;
}

int ordered(const int *table, unsigned first, unsigned second, unsigned limit) {
  if (first < second && second < limit) {
    int inside = first < limit;
    return inside ? table[first] : sample(0);
  }
  return 0;
}

int threaded(int channel) {
  int level = 0;
  if (channel > 10)
    level = sample(channel);
  if (channel > 5)
    observe(level);
  if (channel >= 0 && channel < 100)
    return channel % 7;
  return level;
}

int days_in(int month) {
  int days;
  switch (month) {
  case 2: days = 28; break;
  case 4: case 6: days = 30; break;
  case 9: case 11: days = 30; break;
  case 1: case 3: case 5: days = 31; break;
  default: days = 0;
  }
  return days;
}

const char *colour_name(int colour) {
  static const char *const names[] = {"red", "green", "blue", "grey"};
  return names[colour & 3];
}

int interpret(const unsigned char *code, int top) {
  int under = 0;
  for (;;) {
    int opcode = *code++;
    switch (opcode) {
    case 0: return top;
    case 1: under = top; top = *code++; break;
    case 2: top += under; break;
    case 3: observe(top); /* fall through */
    case 4: top = sample(under); break;
    default: goto unknown;
    }
  }
unknown:
  return -1;
}

int checked(int channel) {
  int reading = sample(channel);
  if (__builtin_expect(reading < 0, 0)) {
    observe(reading);
    return 0;
  }
  int known = __builtin_constant_p(channel);
  return reading + known;
}

void probe(double angle) {
  double root = __builtin_sqrt(angle);
  (void)root;
}

__attribute__((noinline)) int gather(int first, ...) { return first + noise; }

/* More values are live across the calls than any target has registers for. */
int pressure(int seed) {
  int a = sample(seed), b = sample(a), c = sample(b), d = sample(c);
  int e = a ^ d, f = b * d, g = c - a, h = sample(e);
  int i = h * a, j = h / (b | 1), k = h << (c & 7), l = h + f;
  int m = sample(i), n = m * g, o = m ^ j, p = m - k;
  observe(p);
  observe(gather(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p));
  return gather(p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a);
}

int main(void) {
  static const unsigned char code[] = {1, 7, 2, 3, 4, 0, 9};
  int whole = 0, table[] = {4, 5, 6};
  observe(CALL(clock_digits, 500, 60, &whole) + CALL(clock_digits, -5, 60, &whole));
  observe(CALL(blend, 3, -4, 5, 6) + CALL(count_bits, 0xf00dfaceu));
  observe(CALL(average, 200, 100, 7) + CALL(top_bits, 0x1234, 11));
  observe(CALL(ordered, table, 1, 2, 3) + CALL(ordered, table, 2, 1, 3));
  for (int choice = -1; choice < 13; choice += 3)
    observe(CALL(threaded, choice) + CALL(days_in, choice) + *CALL(colour_name, choice));
  observe(CALL(interpret, code, 1) + CALL(interpret, code + 6, 1));
  CALL(probe, 2.0);
  return CALL(checked, 4) + CALL(pressure, 2) == 0;
}
