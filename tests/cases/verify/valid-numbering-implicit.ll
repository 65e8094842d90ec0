; EXPECT: valid
; WHY: Unnamed parameters, blocks and results take the next number without showing it.
declare i32 @g()
declare void @h()
define i32 @f(i32, i32 %named, i32) {
  add i32 %0, %1
  call i32 @g()
  call void @h()
  br label %5
  %6 = add i32 %3, %4
  ret i32 %6
}
