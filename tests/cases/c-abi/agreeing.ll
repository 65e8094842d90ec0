; WHY: Each call spells its values otherwise than its callee, but puts them in the same registers (System V psABI 3.2.3).
; RUN: run %s clang.ll
; RUN: run %s clang.ll --strict --check abi
; EXPECT: exit 0
@text = constant [2 x i8] c"\05\07"

declare i32 @at({ i64, i64 })
declare i32 @checked({ i64, i64 })
declare { i64, i64 } @span(ptr)
declare void @throwing({ i64, i64 })
declare double @one_lane()
declare zeroext i1 @byte(i1 zeroext)
declare i32 @sixth(i64, i64, i64, i64, i64, ptr byval([16 x i8]) align 1)
declare i32 @seventh(i64, i64, i64, i64, i64, i64, ptr byval([4 x i8]) align 1)
declare double @cabs({ double, double })
declare double @conjf(double)
declare void @llvm.assume(i1)

define void @expect(i32 %value, i32 %expected) {
  %same = icmp eq i32 %value, %expected
  call void @llvm.assume(i1 %same)
  ret void
}

define i32 @main() personality ptr null {
  %span = call { i64, i64 } @span(ptr @text)
  %seven = call i32 @at({ i64, i64 } %span)
  call void @expect(i32 %seven, i32 7)
  ; The padding after the index is undef.
  %one = call x86_64_sysvcc i32 @checked({ i64, i64 } %span)
  call void @expect(i32 %one, i32 1)

  %lanes = call double @one_lane()
  %bits = bitcast double %lanes to i64
  %low = trunc i64 %bits to i32
  call void @expect(i32 %low, i32 u0x3f800000)

  %true = call noundef zeroext i1 @byte(i1 noundef zeroext true)
  call void @llvm.assume(i1 %true)

  %bytes = alloca [16 x i8], align 1
  store i32 9, ptr %bytes, align 1
  %copied = call i32 @sixth(i64 0, i64 0, i64 0, i64 0, i64 0, ptr byval([16 x i8]) align 1 %bytes)
  call void @expect(i32 %copied, i32 9)
  %stacked = call i32 @seventh(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, ptr byval([4 x i8]) align 1 %bytes)
  call void @expect(i32 %stacked, i32 9)

  %length = call double @cabs({ double, double } { double 3.0, double 4.0 })
  %five = fptosi double %length to i32
  call void @expect(i32 %five, i32 5)
  %conjugate = call double @conjf(double 0x400000003F800000)
  %parts = bitcast double %conjugate to i64
  %is_negated = icmp eq i64 %parts, u0xC00000003F800000
  call void @llvm.assume(i1 %is_negated)

  invoke void @throwing({ i64, i64 } %span) to label %returned unwind label %caught
returned:
  ret i32 1
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

!llvm.ident = !{!0}
!0 = !{!"rustc version 1.95.0"}
