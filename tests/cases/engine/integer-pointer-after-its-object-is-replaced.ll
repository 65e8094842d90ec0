; EXPECT: ub no-provenance
; WHY: A hot access by a pointer from an integer reaches no later object at that address which nothing has exposed.
@address = global i64 0

define void @visit(i1 %exposes) {
entry:
  %local = alloca [4 x i64]
  br i1 %exposes, label %expose, label %write
expose:
  %taken = ptrtoint ptr %local to i64
  store i64 %taken, ptr @address
  br label %write
write:
  %address = load i64, ptr @address
  %pointer = inttoptr i64 %address to ptr
  store i64 1, ptr %pointer ; <- here
  store i64 2, ptr %pointer
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %goes_on = icmp ne i64 %round, 50000
  call void @visit(i1 %goes_on)
  %next = add i64 %round, 1
  br i1 %goes_on, label %loop, label %end
end:
  ret i32 0
}
