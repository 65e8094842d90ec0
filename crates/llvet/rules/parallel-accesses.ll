; EXPECT: ub parallel-accesses
@array = global [4 x i32] zeroinitializer

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr @array, i64 %i
  %to = getelementptr i32, ptr @array, i64 %next
  ; twin: %to = getelementptr i32, ptr @array, i64 %i
  %value = load i32, ptr %from, !llvm.access.group !0 ; <- here
  store i32 %value, ptr %to, !llvm.access.group !0
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %end, !llvm.loop !1
end:
  ret i32 0
}

!0 = distinct !{}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !0}}
