define i16 @half(half %x) {
entry:
  %t = fadd half %x, 1.0
  %v = bitcast half %t to i16
  %dead = add i16 %v, 1
  ret i16 %v
}
