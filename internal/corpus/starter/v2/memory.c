/* Aggregates, globals and calls that are split, forwarded, inlined or removed. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

struct point {
  int x, y;
};

struct packet {
  struct point origin;
  unsigned kind : 3, urgent : 1;
  long payload[6];
};

__attribute__((noinline)) void send(const struct packet *packet) { observe(packet->payload[noise]); }

static struct point moved(struct point from, int distance) {
  struct point to = {from.x + distance, from.y - distance};
  return to;
}

int walk(struct point start, int distance) {
  struct point middle = moved(start, distance);
  observe(middle.x);
  struct point end = moved(middle, sample(middle.y));
  return end.x * end.y;
}

void relay(const struct packet *received, int kind) {
  struct packet kept = *received;
  struct packet copy = kept;
  copy.kind = kind;
  send(&copy);
}

void choose(int *slot, int *spare, int wanted, int value) {
  *spare = 0;
  *slot = wanted;
  *spare = value;
  if (wanted) {
    int scaled = sample(value) * 3;
    slot[2] = scaled;
    slot[3] = value;
  } else {
    observe(value);
    slot[3] = 1;
    slot[2] = wanted + 5;
  }
}

int reload(int *cell, int refresh) {
  if (refresh)
    *cell = sample(refresh);
  int current = *cell;
  return current;
}

void add_lanes(float *restrict sum, const float *left, const float *right) {
  float x = left[0] + right[0], y = left[1] + right[1];
  float z = left[2] + right[2], w = left[3] + right[3];
  sum[0] = x, sum[1] = y, sum[2] = z, sum[3] = w;
}

typedef int lanes __attribute__((vector_size(16)));

int one_lane(const lanes *left, const lanes *right) {
  lanes first = *left, second = *right;
  int product = first[2] * second[2];
  return product;
}

void report_aligned(const int *block, long count) {
  const int *cells = __builtin_assume_aligned(block, 32);
  for (long at = 0; at < count; at += 8)
    observe(cells[at]);
}

int positive_sample(int channel) {
  int reading = sample(channel);
  if (reading <= 0)
    __builtin_unreachable();
  return channel;
}

__attribute__((noinline)) void tabulate(const int *steps) { observe(steps[noise]); }

void two_tables(void) {
  const int rising[] = {1, 2, 4, 8, 16, 32};
  const int doubling[] = {1, 2, 4, 8, 16, 32};
  int first[6], second[6];
  __builtin_memcpy(first, rising, sizeof first);
  __builtin_memcpy(second, doubling, sizeof second);
  tabulate(first);
  tabulate(second);
}

static int verbose = 0;
static int started;
static int last_channel;

__attribute__((noinline)) static int scaled_sample(int channel, int gain, int unused) {
  int reading = sample(channel) * gain;
  if (verbose)
    observe(unused);
  return reading;
}

int poll(int channel) {
  int first_time = !started;
  started = 1;
  last_channel = channel;
  return scaled_sample(channel, 4, sample(1)) + scaled_sample(first_time, 4, channel);
}

int common_divisor(int a, int b) {
  if (b == 0)
    return a;
  int rest = a % b;
  return common_divisor(b, rest);
}

static void rise(int level) { observe(level + 1); }
static void fall(int level) { observe(level - 1); }
static void (*reaction)(int) = rise;

void prefer_falling(void) { reaction = fall; }
void react(int level) { reaction(level); }

__attribute__((always_inline)) static inline int clamp(int value, int limit) {
  int bounded = value > limit ? limit : value;
  return bounded;
}

int twice_clamped(int value) { return clamp(value, 255) + clamp(sample(value), 15); }

int main(void) {
  struct packet packet = {{1, 2}, 5, 1, {10, 20, 30, 40, 50, 60}};
  __attribute__((aligned(32))) int slots[16] = {0};
  float sum[4], left[] = {1, 2, 3, 4}, right[] = {0.5f, -1, 8, 0};
  lanes first = {1, 2, 3, 4}, second = {5, 6, -7, 8};
  int spare;
  observe(CALL(walk, packet.origin, -7));
  CALL(relay, &packet, 2);
  CALL(choose, slots, &spare, 0, 9);
  CALL(choose, slots, &spare, 4, -9);
  observe(CALL(reload, &spare, 0) + CALL(reload, &spare, 2));
  CALL(add_lanes, sum, left, right);
  observe(CALL(one_lane, &first, &second) + CALL(positive_sample, 1));
  CALL(report_aligned, slots, 16);
  two_tables();
  observe(CALL(poll, 5));
  observe(CALL(poll, 6) + CALL(common_divisor, 84, 18));
  CALL(react, 1);
  prefer_falling();
  CALL(react, 2);
  return CALL(twice_clamped, 300) + sum[2] < 0;
}
