; RUN: run %s
; EXPECT: unsupported
; STDERR: backtrace
; WHY: Natively there is always a frame, so an empty trace would be a wrong answer.
declare i32 @backtrace(ptr, i32)

define i32 @main() {
  %frames = alloca [4 x ptr]
  %count = call i32 @backtrace(ptr %frames, i32 4)
  ret i32 %count
}
