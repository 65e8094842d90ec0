; EXPECT: valid
; WHY: Metadata may be cyclic, distinct, inline, null or named with escapes.
define void @f(i1 %c, ptr %p) {
entry:
  %a = load i32, ptr %p, align 4, !range !{i32 0, i32 2, i32 10, i32 20}, !noundef !{}, !tbaa !5, !my.own-kind !1
  br label %loop
loop:
  br i1 %c, label %loop, label %exit, !llvm.loop !0, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
exit:
  ret void
}
!odd\20name = !{!1, !900}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
!1 = !{!900, null, !"text\00", ptr @f, double 1.0, <2 x i8> <i8 1, i8 2>}
!900 = !{!1}
!3 = !{!"root"}
!4 = !{!"int", !3, i64 0}
!5 = !{!4, !4, i64 0}
