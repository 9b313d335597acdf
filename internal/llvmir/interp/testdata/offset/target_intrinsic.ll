define i32 @target_intrinsic() {
entry:
  %v = call i32 @llvm.amdgcn.workitem.id.x()
  %dead = add i32 %v, 1
  ret i32 %v
}
