; RUN: run %s
; EXPECT: exit 8
; WHY: The loader calls a resolver once, before the constructors, and calls then reach its result (LangRef, IFuncs).
@calls = global i32 0
@table = global ptr @f
@f = ifunc i32 (i32), ptr @resolve
define internal ptr @resolve() {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  ret ptr @twice
}
define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}
define i32 @main() {
  %calls = load volatile i32, ptr @calls
  %two = call i32 @f(i32 1)
  %four = call i32 @f(i32 %two)
  %pointer = load ptr, ptr @table
  %eight = call i32 %pointer(i32 %four)
  %after = load volatile i32, ptr @calls
  %same = icmp eq i32 %calls, %after
  %status = select i1 %same, i32 %eight, i32 0
  ret i32 %status
}
