; RUN: llvet verify --lint --deny warnings %s
; RUN: llvet test %s
; RUN: llvet run %s | FileCheck %s
; RUN: opt -O2 -S %s | llvet run - | FileCheck %s
; RUN: llvet refine %s --function average --opt "opt -passes=instcombine"

; CHECK: average: 150
; ASSERT EQ: i8 255 = call i8 @average(i8 255, i8 255)

@format = private constant [13 x i8] c"average: %d\0A\00"

declare i32 @printf(ptr, ...)

define i8 @average(i8 %a, i8 %b) {
  %wide_a = zext i8 %a to i16
  %wide_b = zext i8 %b to i16
  %sum = add i16 %wide_a, %wide_b
  %half = udiv i16 %sum, 2
  %narrow = trunc i16 %half to i8
  ret i8 %narrow
}

define i32 @main() {
  %average = call i8 @average(i8 100, i8 200)
  %wide = zext i8 %average to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  ret i32 0
}
