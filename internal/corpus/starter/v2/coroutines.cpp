// Coroutines, whose locals move into a frame and whose bodies are split.

// What the compiler looks for in <coroutine>.
namespace std {
template <class Result, class...> struct coroutine_traits {
  using promise_type = typename Result::promise_type;
};

template <class Promise = void> struct coroutine_handle;

template <> struct coroutine_handle<void> {
  void *frame;
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  void *address() const noexcept { return frame; }
};

template <class Promise> struct coroutine_handle : coroutine_handle<> {
  static coroutine_handle from_address(void *frame) noexcept { return {{frame}}; }
};
} // namespace std

struct Pause {
  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<>) const noexcept {}
  void await_resume() const noexcept {}
};

static volatile int latest = 3;
__attribute__((noinline)) void observe(int value) noexcept { latest = value; }

struct Generator {
  struct promise_type {
    Generator get_return_object() noexcept { return {__builtin_coro_promise(this, alignof(promise_type), true)}; }
    Pause initial_suspend() noexcept { return {}; }
    Pause final_suspend() noexcept { return {}; }
    Pause yield_value(int value) noexcept {
      observe(value);
      return {};
    }
    void return_void() noexcept {}
    void unhandled_exception() noexcept {}
  };
  void *frame;
};

Generator squares(int limit) noexcept {
  for (int root = 0; root < limit; root++) {
    int square = root * root;
    co_yield square;
  }
}

void first_square(int limit) {
  Generator generator = squares(limit);
  __builtin_coro_resume(generator.frame);
  __builtin_coro_destroy(generator.frame);
}

int main() {
  first_square(latest);
  Generator generator = squares(4);
  for (int round = 0; round < 3; round++)
    __builtin_coro_resume(generator.frame);
  __builtin_coro_destroy(generator.frame);
}
