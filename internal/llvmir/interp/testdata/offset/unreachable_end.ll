declare void @stop(i32)
define void @f(i32 %x) {
  %dead = add i32 %x, 1
  call void @stop(i32 %x)
  unreachable
}
