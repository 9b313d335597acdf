define i32 @atomic(ptr %p) {
entry:
  %v = atomicrmw add ptr %p, i32 1 seq_cst
  %dead = add i32 %v, 1
  ret i32 %v
}
