define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%n, %loop]
  %dead = add i64 %i, 7
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %q
  %n = add i64 %i, 1
  %c = icmp ult i64 %n, 1024
  br i1 %c, label %loop, label %done
done:
  ret void
}
