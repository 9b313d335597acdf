target datalayout = "e-p3:32:32"
define i32 @addrspace(ptr addrspace(3) %p) {
entry:
  %v = load i32, ptr addrspace(3) %p
  %dead = add i32 %v, 1
  ret i32 %v
}
