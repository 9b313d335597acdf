define ptr @f(i32 %x) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  %dead = add i32 %x, 1
  ret ptr %handle
}
