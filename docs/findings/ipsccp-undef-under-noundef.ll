; llvet diff ipsccp-undef-under-noundef.ll --opt 'opt-16 -passes=ipsccp'
; The returned constant is replaced by undef, and noundef stays.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal noundef i32 @f() noinline {
  ret i32 5
}

define i32 @main() noinline optnone {
  %got = call i32 @f()
  %wrong = icmp ne i32 %got, 5
  %status = zext i1 %wrong to i32
  ret i32 %status
}
