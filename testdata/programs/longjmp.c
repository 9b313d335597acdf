#include <setjmp.h>
static jmp_buf target;
volatile int output;
__attribute__((noinline)) void emit(int value) { output = value; }
__attribute__((noinline)) void unwind(void) { longjmp(target, 1); }
int main(void) {
  int count = 1;
  if (setjmp(target) == 0) {
    count = output + 5;
    unwind();
    __builtin_unreachable();
  }
  emit(2);
  return 0;
}
