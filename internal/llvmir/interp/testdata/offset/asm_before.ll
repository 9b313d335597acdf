define i32 @asm_before(i32 %x) {
entry:
  call void asm sideeffect "", "~{memory}"()
  %dead = add i32 %x, 1
  ret i32 %x
}
