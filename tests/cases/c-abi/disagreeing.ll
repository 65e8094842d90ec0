; WHY: Each of these calls differs from its callee even in registers (System V psABI 3.2.3), or passes a faulty value.
; RUN: run %s clang.ll --entry missing
; EXPECT: ub call-signature
; STDERR: passes nothing, where its parameter 2 takes 4 integer bytes in rsi
; RUN: run %s clang.ll --entry integer_for_float
; EXPECT: ub call-signature
; STDERR: passes 8 integer bytes in rsi, where its parameter 2 takes 8 floating-point bytes in xmm0
; RUN: run %s clang.ll --entry swapped
; RUN: run %s clang.ll --entry narrow
; RUN: run %s clang.ll --entry two_in_one_register
; RUN: run %s clang.ll --entry registers_for_memory
; RUN: run %s clang.ll --entry shorter_memory
; RUN: run %s clang.ll --entry split_structure
; RUN: run %s clang.ll --entry result_in_memory
; EXPECT: ub call-signature
; RUN: run %s clang.ll --entry float_result
; EXPECT: ub call-signature
; STDERR: expects 4 floating-point bytes in xmm0, where it returns 4 integer bytes in rax
; RUN: run %s clang.ll --entry no_bool
; EXPECT: ub noundef
; STDERR: gives 2 where the other takes a `bool`
; RUN: run %s clang.ll --entry undefined_member
; EXPECT: ub noundef
; RUN: run %s clang.ll --entry other_object
; EXPECT: ub out-of-bounds
declare i32 @at()
declare i32 @checked()
declare i32 @span()
declare i32 @scale()
declare i32 @wide()
declare i32 @byte()
declare i32 @in_memory()
declare i32 @sixth()

define i32 @missing() {
  %r = call i32 @at(i64 0)
  ret i32 %r
}

define i32 @integer_for_float() {
  %r = call i32 @scale(i32 1, i64 2)
  ret i32 %r
}

define i32 @swapped() {
  %r = call i32 @scale(double 2.0, i32 1)
  ret i32 %r
}

define i32 @narrow() {
  %r = call i32 @wide(i32 1)
  ret i32 %r
}

define i32 @two_in_one_register() {
  %r = call i32 @at({ i32, i32 } zeroinitializer)
  ret i32 %r
}

define i32 @registers_for_memory() {
  %r = call i32 @in_memory({ i64, i64, i64 } zeroinitializer)
  ret i32 %r
}

define i32 @shorter_memory() {
  %bytes = alloca [24 x i8]
  %r = call i32 @in_memory(ptr byval([20 x i8]) %bytes)
  ret i32 %r
}

define i32 @split_structure() {
  %r = call i32 @sixth(i64 0, i64 0, i64 0, i64 0, i64 0, { i64, i64 } zeroinitializer)
  ret i32 %r
}

define void @result_in_memory() {
  %result = alloca [24 x i8]
  call void @span(ptr sret([24 x i8]) %result, ptr null)
  ret void
}

define float @float_result() {
  %r = call float @scale(i32 1, double 2.0)
  ret float %r
}

define i1 @no_bool() {
  %r = call noundef i1 @byte(i8 2)
  ret i1 %r
}

define i32 @undefined_member() {
  %r = call i32 @checked({ i64, i64 } { i64 0, i64 undef })
  ret i32 %r
}

; Both objects are exposed, so only its provenance keeps the pointer from the second.
define i32 @other_object() {
  %first = alloca i8
  %second = alloca i8
  store i8 0, ptr %second
  %from = ptrtoint ptr %first to i64
  %to = ptrtoint ptr %second to i64
  %distance = sub i64 %to, %from
  %span = call { i64, i64 } @span(ptr %first)
  %far = insertvalue { i64, i64 } %span, i64 %distance, 1
  %r = call i32 @at({ i64, i64 } %far)
  ret i32 %r
}

!llvm.ident = !{!0}
!0 = !{!"rustc version 1.95.0"}
