define i32 @guard_two(i32 %x, i32 %y) {
entry:
  %c = icmp eq i32 %x, 12345
  %d = icmp eq i32 %y, 777
  %e = and i1 %c, %d
  br i1 %e, label %yes, label %no
no:
  ret i32 0
yes:
  %dead = add i32 %x, 1
  ret i32 %x
}
