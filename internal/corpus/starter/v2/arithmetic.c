/* Expressions that are regrouped, narrowed, widened or strength-reduced. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

int difference_of_sums(int a, int b, int c, int d) {
  int front = a + b;
  int back = c + d;
  int gap = front - back;
  int opposite = -gap;
  int shifted = opposite - a;
  return shifted + d + 12;
}

int scaled_terms(int a, int b, int c) {
  int eighth = a * 8;
  int product = eighth * b;
  int square = a * a * c;
  int negated = -b * 5;
  return product + square + negated * c;
}

unsigned packed_sum(unsigned high, unsigned low, unsigned extra) {
  unsigned upper = high << 8;
  unsigned word = upper | (low & 0xff);
  unsigned padded = word + extra;
  return padded * 3 + word;
}

int signed_by_range(int raw, int divisor) {
  int small = raw & 0x3ff;
  int part = small / 7;
  int rest = small % ((divisor & 31) | 1);
  long wide = small;
  observe(small >> 2);
  observe((float)small > 100.5f);
  return part + rest + wide * wide % 11;
}

int guarded_division(int value, int by, long *wide) {
  if (value < 0 || by <= 0)
    return -1;
  int quotient = value / by;
  int remainder = value % by;
  *wide = value;
  observe(value >> 3);
  return quotient + remainder;
}

unsigned char low_byte(unsigned char a, unsigned char b, short c) {
  int sum = a + b;
  int product = sum * c;
  long wide = product;
  int masked = wide & 0x7f;
  unsigned unneeded = product | 0x100;
  return masked ^ unneeded;
}

long widened(signed char tiny, short half, int whole) {
  int from_tiny = tiny;
  short chopped = whole;
  int restored = chopped;
  unsigned zeroed = (unsigned short)half;
  long all = (long)from_tiny + restored;
  observe(from_tiny);
  return all + (long)(int)(signed char)zeroed + zeroed;
}

int repeated(int a, int b, const int *cell) {
  int first = a * b + *cell;
  int unused = a * 7 - b;
  int second = a * b + *cell;
  int also_unused = unused ^ first;
  (void)also_unused;
  observe(first);
  int third = b * a;
  return second - third;
}

int absolute_range(int value, int low, int high) {
  int size = value < 0 ? -value : value;
  int above = size > low ? size : low;
  int bounded = above < high ? above : high;
  int inside = value >= 10 && value <= 20;
  int flag = !inside;
  return bounded + flag;
}

unsigned shuffled(unsigned word, unsigned by) {
  unsigned rotated = word << (by & 31) | word >> (-by & 31);
  unsigned swapped = word >> 24 | (word >> 8 & 0xff00) | (word << 8 & 0xff0000) | word << 24;
  unsigned sum = rotated + swapped;
  int carried = sum < rotated;
  return carried ? ~0u : sum;
}

unsigned from_bytes(const unsigned char *bytes, unsigned char *copy) {
  unsigned low = bytes[0] | bytes[1] << 8;
  unsigned high = bytes[2] | bytes[3] << 8;
  unsigned word = low | high << 16;
  copy[0] = word, copy[1] = word >> 8, copy[2] = word >> 16, copy[3] = word >> 24;
  return word / 10 + word % 10;
}

double weighted(double first, double second, int count, float gain) {
  double mean = (first + second) / 2;
  double opposite = -mean;
  double scaled = opposite * -4.0 + count;
  float narrow = (double)gain * gain;
  return scaled > narrow ? scaled : narrow;
}

long long long_chain(long long seed, int step) {
  long long next = seed + step;
  observe(next);
  long long indexed = seed + 4LL * step + 16;
  observe(indexed);
  long long tripled = seed * 3;
  observe(tripled);
  return next ^ indexed ^ tripled ^ seed;
}

int main(void) {
  unsigned char bytes[] = {0x12, 0xf4, 0x56, 0x98}, copy[4];
  long wide;
  for (int value = -14; value < 40; value += 15) {
    observe(CALL(difference_of_sums, value, 3, -8, 21) + CALL(scaled_terms, value, 2, -3));
    observe(CALL(packed_sum, value, 0x1a5, 9) ^ CALL(shuffled, value * 0x01020305u, value));
    observe(CALL(signed_by_range, value * 31, 6) + CALL(guarded_division, value, 4, &wide));
    observe(CALL(low_byte, value, 200, -3) + CALL(widened, value, -300, 70000));
    observe(CALL(repeated, value, 6, &value) + CALL(absolute_range, value, 2, 25));
    observe(CALL(weighted, value, 0.5, 3, 1.5f) + CALL(long_chain, 1000, value));
  }
  return CALL(from_bytes, bytes, copy) == copy[1];
}
