; EXPECT: valid
; WHY: An access outside an alloca is well formed; it is undefined only when it runs.
define void @f() {
entry:
  %slot = alloca [2 x i8]
  store i64 0, ptr %slot
  %past = getelementptr inbounds [2 x i8], ptr %slot, i64 0, i64 99
  %a = load i8, ptr %past
  ret void
}
