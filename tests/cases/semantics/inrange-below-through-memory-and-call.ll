; EXPECT: ub inrange
; WHY: The range stays with the pointer through an initialiser, a load and a call that makes promises of its own.
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@middle = global ptr getelementptr inrange(-4, 4) (i8, ptr @table, i64 8)

define void @clear(ptr noalias captures(none) %p) {
  %before = getelementptr i8, ptr %p, i64 -8
  store i32 0, ptr %before ; <- here
  ret void
}

define i32 @main() {
  %p = load ptr, ptr @middle
  call void @clear(ptr %p)
  ret i32 0
}
