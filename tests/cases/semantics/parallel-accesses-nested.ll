; EXPECT: ub parallel-accesses
; WHY: The inner loop is parallel, but each row depends on the one before.
@array = global [3 x i32] zeroinitializer

define i32 @main() {
entry:
  br label %outer
outer:
  %row = phi i32 [0, %entry], [%next_row, %latch]
  br label %inner
inner:
  br label %body
body:
  %cursor = load i64, ptr @cursor
  %element = getelementptr i32, ptr @array, i64 %cursor
  %old = load i32, ptr %element, !llvm.access.group !0 ; <- here
  %new = add i32 %old, 1
  store i32 %new, ptr %element, !llvm.access.group !0
  %next = add i64 %cursor, 1
  %wrapped = urem i64 %next, 3
  store i64 %wrapped, ptr @cursor
  %more = icmp ult i64 %next, 3
  br i1 %more, label %inner, label %latch, !llvm.loop !1
latch:
  %next_row = add i32 %row, 1
  %more_rows = icmp ult i32 %next_row, 4
  br i1 %more_rows, label %outer, label %end, !llvm.loop !2
end:
  %first = load i32, ptr @array, !llvm.access.group !0
  ret i32 %first
}

@cursor = global i64 0

!0 = distinct !{}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !0}}
!2 = distinct !{!2, !{!"llvm.loop.parallel_accesses", !0}}
