; RUN: not llvet run %s 2>&1 | FileCheck %s

; CHECK: error[division-by-zero]
; EXPECT: ub division-by-zero

define i32 @main() {
  %share = sdiv i32 60, 0 ; <- here
  ret i32 %share
}
