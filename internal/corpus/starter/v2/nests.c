/* Loops whose counters are widened or rewritten, and whose work is hoisted, sunk or promoted. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

long strided(const int *cells, int first, int last, int stride) {
  long total = 0;
  for (int at = first; at < last; at += 2) {
    int index = at * stride + 1;
    int next = at + 1;
    total += cells[index] - cells[next];
    observe(at);
  }
  return total;
}

int short_counter(const short *cells, unsigned char count) {
  int best = 0, where = -1;
  for (unsigned char at = 0; at < count; at++)
    if (cells[at] > best)
      best = cells[at], where = at;
  return where;
}

void invariant(int *restrict out, const int *restrict in, int count, int gain, int offset, int mode) {
  for (int at = 0; at < count; at++) {
    const int *cell = in + at + offset;
    int scaled = *cell * gain * 3;
    int fits = at + offset < 10;
    if (mode)
      out[at] = scaled / (gain | 1) + fits;
    else
      observe(scaled + at + offset);
  }
}

int accumulate(int *restrict total, const int *restrict cells, int count, int stop) {
  int last = 0;
  for (int at = 0; at < count; at++) {
    *total += cells[at];
    last = cells[at] * stop + 1;
    if (cells[at] == stop)
      break;
  }
  return last;
}

int leave_early(const int *cells, int count, int careful) {
  int at = 0, seen = 0;
  while (at < count) {
    if (careful == 2)
      return -1;
    switch (careful) {
    case 3: return -2;
    case 4: goto done;
    }
    if (cells[at] < 0) {
      at += 2;
      continue;
    }
    seen += sample(cells[at++]);
  }
done:
  return seen + at;
}

int final_values(int count, int step) {
  int position = 5, steps = 0;
  for (int round = 0; round < count; round++)
    position += step, steps += 2;
  for (float level = 0; level < 4; level += 1)
    observe(level);
  return position * steps;
}

void transpose(float (*restrict to)[4], const float (*restrict from)[4], int rows) {
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < 4; column++) {
      float cell = from[row][column];
      to[column][row] = cell * 2 + row;
    }
}

void copy_and_sum(unsigned char *to, const unsigned char *from, int count, unsigned *sum) {
  unsigned total = 0;
  for (int at = 0; at < count; at++) {
    unsigned char byte = from[at];
    to[at] = byte > 128 ? byte - 128 : byte;
    total += byte;
  }
  *sum = total;
}

int idioms(unsigned word, int *restrict to, const int *restrict from, int count, const char *text) {
  int bits = 0, length = 0;
  for (unsigned rest = word; rest; rest >>= 1)
    bits++;
  for (int at = 0; at < count; at++)
    to[at] = from[at];
  while (text[length])
    length++;
  return bits + length;
}

void sort(int *cells, int count) {
  for (int next = 1; next < count; next++) {
    int moving = cells[next];
    int at = next;
    for (; at > 0 && cells[at - 1] > moving; at--)
      cells[at] = cells[at - 1];
    cells[at] = moving;
  }
}

/* More values are live around the loop than any target has registers for. */
unsigned mix(const unsigned *words, int rounds) {
  unsigned a = words[0], b = words[1], c = words[2], d = words[3], e = words[4], f = words[5], g = words[6], h = words[7];
  unsigned i = a ^ h, j = b + g, k = c * f, l = d - e;
  for (int round = 0; round < rounds; round++) {
    unsigned stirred = sample(round) + ((e & f) ^ (~e & g));
    h = g + i, g = f ^ j, f = e + k, e = d + stirred;
    d = c - l, c = b * 5, b = a + 64, a = stirred + h;
    i += a, j ^= b, k -= c, l += 0x1234;
  }
  return a + b + c + d + e + f + g + h + i + j + k + l;
}

int main(void) {
  int cells[20], out[20], total = 0;
  short heights[] = {3, 9, -2, 11, 4};
  unsigned char bytes[40];
  unsigned sum, words[] = {1, 20, 300, 4000, 5, 60, 700, 8000};
  float grid[4][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, turned[4][4];
  for (int at = 0; at < 20; at++)
    cells[at] = sample(at * 7) - 5, bytes[at] = bytes[at + 20] = at * 13;
  observe(CALL(strided, cells, 1, 7, 2) + CALL(short_counter, heights, 5));
  CALL(invariant, out, cells, 9, 3, 4, 1);
  CALL(invariant, out, cells, 3, -2, 1, 0);
  observe(CALL(accumulate, &total, cells, 12, 3) + CALL(accumulate, &total, cells, 0, 3));
  for (int careful = 0; careful < 5; careful++)
    observe(CALL(leave_early, cells, 6, careful) + CALL(final_values, careful, -3));
  CALL(transpose, turned, grid, 3);
  CALL(copy_and_sum, bytes, bytes + 20, 19, &sum);
  observe(CALL(idioms, 0x50, out, cells, 8, "word") + CALL(mix, words, 3));
  CALL(sort, cells, 8);
  return cells[0] + turned[1][1] + sum == 0;
}
