; EXPECT: valid
; WHY: A use may come before its definition in the text as long as it is dominated.
define i32 @f(i32 %n) {
start:
  br label %first
second:
  ret i32 %a
first:
  %a = add i32 %n, 1
  br label %second
}
