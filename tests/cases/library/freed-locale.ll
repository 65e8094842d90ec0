; EXPECT: ub use-after-free
; WHY: A locale is used after `freelocale`.
@name = constant [8 x i8] c"C.UTF-8\00"
declare ptr @newlocale(i32, ptr, ptr)
declare void @freelocale(ptr)
declare i32 @iswalpha_l(i32, ptr)

define i32 @main() {
  %locale = call ptr @newlocale(i32 1, ptr @name, ptr null)
  call void @freelocale(ptr %locale)
  %is_letter = call i32 @iswalpha_l(i32 233, ptr %locale) ; <- here
  ret i32 0
}
