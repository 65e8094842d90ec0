; EXPECT: ub undefined-address
; WHY: A hot `inbounds` step from a pointer that was an integer gives poison once it leaves the exposed object.
@table = global [8 x i64] zeroinitializer

define i32 @main() {
entry:
  %address = ptrtoint ptr @table to i64
  %pointer = inttoptr i64 %address to ptr
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %index = udiv i64 %round, 20000
  %past = getelementptr inbounds i64, ptr %pointer, i64 %index
  %back = sub i64 0, %index
  %first = getelementptr i64, ptr %past, i64 %back
  store i64 1, ptr %first ; <- here
  %next = add i64 %round, 1
  %is_done = icmp eq i64 %index, 9
  br i1 %is_done, label %end, label %loop
end:
  ret i32 0
}
