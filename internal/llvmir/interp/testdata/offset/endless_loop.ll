define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %dead = add i64 %i, 7
  %next = add i64 %i, 100
  br label %loop
}
