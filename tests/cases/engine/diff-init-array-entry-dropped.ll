; NEEDS: opt-22 llc-22
; RUN: diff %s
; EXPECT: undecided
; WHY: An internal global that is not in llvm.used may be deleted, whatever its section.
target triple = "x86_64-pc-linux-gnu"
@g = global i32 0
@p = internal constant ptr @init, section ".init_array"
define internal void @init() {
  store i32 7, ptr @g
  ret void
}
define i32 @main() {
  %r = load i32, ptr @g
  ret i32 %r
}
