; EXPECT: exit 3
; WHY: Clang marks the counter of a correct loop in this way, so by default it passes.
define i32 @main() {
entry:
  %counter = alloca i32
  store i32 0, ptr %counter
  br label %loop
loop:
  %i = load i32, ptr %counter, !llvm.access.group !0
  %next = add i32 %i, 1
  store i32 %next, ptr %counter, !llvm.access.group !0
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end, !llvm.loop !1
end:
  ret i32 %next
}

!0 = distinct !{}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !0}}
