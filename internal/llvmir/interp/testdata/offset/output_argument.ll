declare void @read(ptr)
define void @f() {
  %slot = alloca i32
  call void @read(ptr %slot)
  %v = load i32, ptr %slot
  %dead = add i32 %v, 1
  ret void
}
