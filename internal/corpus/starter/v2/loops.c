/* Loops that are rotated, unrolled, unswitched, vectorised or replaced. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

int dot_product(const int *left, const int *right, int count) {
  int total = 0;
  for (int index = 0; index < count; index++) {
    int term = left[index] * right[index];
    total += term;
  }
  return total;
}

void report_rows(const int *cells, int rows, int columns, int gain, int bias) {
  for (int row = 0; row < rows; row++) {
    const int *line = cells + row * columns;
    for (int column = 0; column < columns; column++) {
      int offset = gain * bias;
      observe(line[column] * gain + offset);
    }
  }
}

int find_sorted(const long *keys, int count, long wanted) {
  int low = 0;
  int high = count;
  while (low < high) {
    int middle = low + (high - low) / 2;
    long key = keys[middle];
    if (key == wanted)
      return middle;
    if (key < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return -1;
}

void clear_marks(char *marks, int count) {
  for (char *mark = marks; mark < marks + count; mark++)
    *mark = 0;
}

unsigned triangle(unsigned count) {
  unsigned sum = 0;
  for (unsigned step = 0; step < count; step++)
    sum += step;
  return sum;
}

int horner(const int *coefficients, int x) {
  int value = 0;
  for (int degree = 2; degree >= 0; degree--) {
    int coefficient = coefficients[degree];
    value = value * x + coefficient;
  }
  return value;
}

void drain(const int *queue, int enabled, int mode) {
  do {
    int item = *queue++;
    if (!enabled)
      break;
    observe(enabled ? item + mode : 0);
  } while (*queue);
}

void carry_forward(unsigned *restrict chain, const unsigned *restrict steps, long count) {
#ifdef __clang__
#pragma clang loop unroll(disable)
#endif
  for (long at = 0; at < count; at++) {
    unsigned previous = chain[at];
    chain[at + 1] = previous / (steps[at] | 1);
  }
}

void smooth(int *restrict levels, int *restrict doubled, const int *restrict input, long count) {
#ifdef __clang__
#pragma clang loop distribute(enable) unroll(disable) interleave(disable)
#endif
  for (long at = 0; at < count; at++) {
    levels[2 * at + 2] = levels[2 * at] * levels[2 * at + 1];
    int sample = input[at];
    doubled[at] = sample + sample;
  }
}

struct node {
  struct node *next;
  int weight;
};

void weigh(const struct node *node, long *restrict total) {
  for (; node; node = node->next) {
    int weight = node->weight;
    if (weight < 0)
      continue;
    *total += weight;
    if (weight > 1000)
      break;
  }
}

void count_down(int ticks) {
  int phase = 0;
  while (ticks-- > 0) {
    if (phase)
      observe(-ticks);
    observe(ticks);
    phase = 1;
  }
}

void retry(int channel, int patient) {
  for (int round = 0; round < channel; round++) {
    for (int attempt = 0; attempt < 2; attempt++) {
      if (attempt == 0)
        observe(round);
      else if (!patient)
        return;
    }
  }
}

int main(void) {
  int cells[24], other[24];
  unsigned chain[10] = {90000}, steps[9] = {3, 1, 4, 1, 5, 9, 2, 6, 5};
  long keys[] = {-4, 0, 3, 9, 27, 81}, total = 0;
  char marks[12];
  for (int at = 0; at < 24; at++)
    cells[at] = sample(at) - 6, other[at] = at % 3;
  observe(CALL(dot_product, cells, other, 19));
  CALL(report_rows, cells, 2, 3, -2, 5);
  observe(CALL(find_sorted, keys, 6, 27) + CALL(find_sorted, keys, 6, 1));
  CALL(clear_marks, marks, 12);
  observe(CALL(triangle, 6) + CALL(triangle, 0) + CALL(horner, cells, -3));
  CALL(drain, other + 1, 1, 7);
  CALL(drain, other + 1, 0, 7);
  CALL(carry_forward, chain, steps, 9);
  CALL(smooth, other, cells + 12, cells, 9);
  struct node last = {0, 2000}, middle = {&last, -1}, first = {&middle, 8};
  CALL(weigh, &first, &total);
  CALL(count_down, 3);
  CALL(retry, 2, 1);
  CALL(retry, 2, 0);
  return total + chain[9] + marks[3] == 0;
}
