define i32 @f(<vscale x 4 x i32> %vector) vscale_range(2,16) {
  %v = extractelement <vscale x 4 x i32> %vector, i64 7
  %dead = add i32 %v, 1
  ret i32 %v
}
