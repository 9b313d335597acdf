// Templates, lambdas, virtual calls and exceptions.

template <class Value> struct Range {
  Value lowest, highest;

  void include(Value value) {
    if (value < lowest)
      lowest = value;
    if (highest < value)
      highest = value;
  }
};

template <class Value, class Visit>
static void each(const Value *first, const Value *last, Visit visit) {
  for (const Value *cursor = first; cursor != last; ++cursor)
    visit(*cursor);
}

template <class Value> Value spread(const Value *values, int count) {
  Range<Value> range = {values[0], values[0]};
  each(values + 1, values + count, [&range](Value value) { range.include(value); });
  Value width = range.highest - range.lowest;
  return width;
}

template double spread(const double *, int);

// The compiler cannot see through these.
static volatile int latest, noise = 3;
static int read_channel(int channel) { return channel - noise; }
static int (*volatile reader)(int) = read_channel;
__attribute__((noinline)) int sample(int channel) { return reader(channel); }
__attribute__((noinline)) void release(int handle) noexcept { latest = handle; }

class Handle {
public:
  explicit Handle(int channel) : number(sample(channel)) {}
  ~Handle() { release(number); }
  int read() const { return sample(number); }

private:
  int number;
};

int read_both(int first, int second) {
  Handle left(first);
  Handle right(second);
  int sum = left.read() + right.read();
  return sum;
}

#ifdef __cpp_exceptions
struct Fault {
  int code;
};

int read_or(int channel, int fallback) {
  int attempts = 1;
  try {
    Handle handle(channel);
    attempts++;
    int reading = handle.read();
    if (reading < 0)
      throw Fault{reading};
    return reading;
  } catch (const Fault &fault) {
    int code = fault.code;
    return code * attempts + fallback;
  }
}
#endif

struct Shape {
  virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
};

static int doubled(const Shape &shape) { return 2 * shape.area(); }

int two_squares(int side) {
  Square square(side);
  auto padded = [side](int area) { return area + side; };
  return padded(doubled(square));
}

// Another file would have the one standalone copy, so this body serves only to inline.
template <class Value> struct Retry {
  __attribute__((always_inline)) Value until_positive(int channel) {
    Value reading = sample(channel);
    return reading > 0 ? reading : sample(channel + 9) - reading;
  }
};
extern template struct Retry<int>;

int first_positive(Retry<int> &retry) { return retry.until_positive(0); }

// Nothing calls main, so neither it nor what only it calls is recursive.
static int verbosity;

__attribute__((noinline)) static int run(int channel) { return sample(channel) + 1; }

int main(int count, char **) {
  verbosity = count;
  int status = run(count);
  double heights[] = {2.5, -1, 7, 3};
  Retry<int> retry;
  latest = spread(heights, count + 3) + read_both(count, 8) + two_squares(count + 2) + first_positive(retry);
#ifdef __cpp_exceptions
  latest = read_or(count, 5) + read_or(count + 20, 5);
#endif
  return status + verbosity;
}
