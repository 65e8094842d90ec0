; RUN: verify --missing %s
; EXPECT: missing
; STDOUT: function beep
; STDOUT: function in_table
; STDOUT: function optional (weak)
; STDOUT: variable _etext
; STDOUT: variable volume
; STDOUT: intrinsic llvm.nvvm.read.ptx.sreg.tid.x
; WHY: Only what is used and has no supplier is listed: not the library's, the linker's or a personality routine.
target triple = "x86_64-unknown-linux-gnu"

@stdout = external global ptr
@volume = external global i32
@_etext = external global i8
@__start_table = external global ptr
@entry = constant ptr @in_table, section "table"
@places = global [2 x ptr] [ptr @stdout, ptr @__start_table]

declare void @beep(i32)
declare void @in_table()
declare void @never_used()
declare extern_weak void @optional()
declare i32 @putchar(i32)
declare i32 @own_personality(...)
declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define i32 @main() personality ptr @own_personality {
  %volume = load i32, ptr @volume
  call void @beep(i32 %volume)
  call void @optional()
  %byte = load i8, ptr @_etext
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %bits = call i32 @llvm.ctpop.i32(i32 %thread)
  %status = call i32 @putchar(i32 %bits)
  ret i32 %status
}
