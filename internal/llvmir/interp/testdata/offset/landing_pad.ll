declare void @may_throw()
declare i32 @personality(...)
define void @f(i32 %x) personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  %dead = add i32 %x, 1
  resume { ptr, i32 } %exception
done:
  ret void
}
