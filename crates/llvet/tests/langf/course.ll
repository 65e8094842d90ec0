; A LangF program in the form that the course's compiler writes for LLVM 10: every value is an `i64*`, and a
; statepoint lists its live values after its two zeros. It builds a list, and sums it through a closure.
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl __LLVM_StackMaps"

@newline = private constant { i64, [1 x i8] } { i64 3, [1 x i8] c"\0A" }, align 8

declare i64* @_langf_alloc(i32)
declare i64* @_langf_print(i64*)
declare i64* @_langf_intToString(i64*)
declare i64* @_langf_concat(i64*, i64*)
declare i32 @_langf_start(i32, i8**, void ()*)
declare token @llvm.experimental.gc.statepoint.p0f_p0i64i32f(i64, i32, i64* (i32)*, i32, i32, ...)
declare token @llvm.experimental.gc.statepoint.p0f_p0i64p0i64f(i64, i32, i64* (i64*)*, i32, i32, ...)
declare token @llvm.experimental.gc.statepoint.p0f_p0i64p0i64p0i64f(i64, i32, i64* (i64*, i64*)*, i32, i32, ...)
declare i64* @llvm.experimental.gc.result.p0i64(token)
declare i64* @llvm.experimental.gc.relocate.p0i64(token, i32, i32)

; The list from 1 to %n, in front of %tail.
define internal tailcc i64* @upto(i64* %n, i64* %tail) align 8 gc "statepoint-example" {
entry:
  %tagged = ptrtoint i64* %n to i64
  %done = icmp eq i64 %tagged, 1
  br i1 %done, label %finish, label %cons
finish:
  ret i64* %tail
cons:
  %t = call token (i64, i32, i64* (i32)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64i32f(i64 0, i32 0, i64* (i32)* @_langf_alloc, i32 1, i32 0, i32 2, i32 0, i32 0, i64* %tail)
  %cell = call i64* @llvm.experimental.gc.result.p0i64(token %t)
  %tail.1 = call i64* @llvm.experimental.gc.relocate.p0i64(token %t, i32 8, i32 8)
  %fields = bitcast i64* %cell to i64**
  store i64* %n, i64** %fields
  %link = getelementptr inbounds i64*, i64** %fields, i32 1
  store i64* %tail.1, i64** %link
  %less = sub i64 %tagged, 2
  %m = inttoptr i64 %less to i64*
  %rest = tail call tailcc i64* @upto(i64* %m, i64* %cell)
  ret i64* %rest
}

; The code of a closure that multiplies by its field 1.
define internal tailcc i64* @scale(i64* %closure, i64* %x) align 8 gc "statepoint-example" {
  %slot = getelementptr inbounds i64, i64* %closure, i32 1
  %factor = load i64, i64* %slot
  %tagged = ptrtoint i64* %x to i64
  %twice = sub i64 %tagged, 1
  %by = ashr i64 %factor, 1
  %product = mul i64 %twice, %by
  %word = add i64 %product, 1
  %result = inttoptr i64 %word to i64*
  ret i64* %result
}

define internal tailcc i64* @sum(i64* %f, i64* %first) align 8 gc "statepoint-example" {
entry:
  br label %test
test:
  %closure = phi i64* [ %f, %entry ], [ %closure.1, %item ]
  %list = phi i64* [ %first, %entry ], [ %next, %item ]
  %total = phi i64 [ 1, %entry ], [ %more, %item ]
  %empty = icmp eq i64* %list, inttoptr (i64 1 to i64*)
  br i1 %empty, label %finish, label %item
item:
  %code.slot = bitcast i64* %closure to i64* (i64*, i64*)**
  %code = load i64* (i64*, i64*)*, i64* (i64*, i64*)** %code.slot
  %head.slot = bitcast i64* %list to i64**
  %head = load i64*, i64** %head.slot
  %t = call tailcc token (i64, i32, i64* (i64*, i64*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64p0i64p0i64f(i64 0, i32 0, i64* (i64*, i64*)* %code, i32 2, i32 0, i64* %closure, i64* %head, i32 0, i32 0, i64* %closure, i64* %list)
  %scaled = call i64* @llvm.experimental.gc.result.p0i64(token %t)
  %closure.1 = call i64* @llvm.experimental.gc.relocate.p0i64(token %t, i32 9, i32 9)
  %list.1 = call i64* @llvm.experimental.gc.relocate.p0i64(token %t, i32 10, i32 10)
  %link = getelementptr inbounds i64, i64* %list.1, i32 1
  %link.slot = bitcast i64* %link to i64**
  %next = load i64*, i64** %link.slot
  %term = ptrtoint i64* %scaled to i64
  %even = sub i64 %total, 1
  %more = add i64 %even, %term
  br label %test
finish:
  %result = inttoptr i64 %total to i64*
  ret i64* %result
}

define void @_langf_entry() gc "statepoint-example" {
  %t1 = call tailcc token (i64, i32, i64* (i64*, i64*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64p0i64p0i64f(i64 0, i32 0, i64* (i64*, i64*)* @upto, i32 2, i32 0, i64* inttoptr (i64 201 to i64*), i64* inttoptr (i64 1 to i64*), i32 0, i32 0)
  %list = call i64* @llvm.experimental.gc.result.p0i64(token %t1)
  %t2 = call token (i64, i32, i64* (i32)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64i32f(i64 0, i32 0, i64* (i32)* @_langf_alloc, i32 1, i32 0, i32 2, i32 0, i32 0, i64* %list)
  %closure = call i64* @llvm.experimental.gc.result.p0i64(token %t2)
  %list.1 = call i64* @llvm.experimental.gc.relocate.p0i64(token %t2, i32 8, i32 8)
  store i64 ptrtoint (i64* (i64*, i64*)* @scale to i64), i64* %closure
  %slot = getelementptr inbounds i64, i64* %closure, i32 1
  store i64 7, i64* %slot
  %t3 = call tailcc token (i64, i32, i64* (i64*, i64*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64p0i64p0i64f(i64 0, i32 0, i64* (i64*, i64*)* @sum, i32 2, i32 0, i64* %closure, i64* %list.1, i32 0, i32 0)
  %total = call i64* @llvm.experimental.gc.result.p0i64(token %t3)
  %t4 = call token (i64, i32, i64* (i64*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64p0i64f(i64 0, i32 0, i64* (i64*)* @_langf_intToString, i32 1, i32 0, i64* %total, i32 0, i32 0)
  %digits = call i64* @llvm.experimental.gc.result.p0i64(token %t4)
  %t5 = call token (i64, i32, i64* (i64*, i64*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i64p0i64p0i64f(i64 0, i32 0, i64* (i64*, i64*)* @_langf_concat, i32 2, i32 0, i64* %digits, i64* bitcast ({ i64, [1 x i8] }* @newline to i64*), i32 0, i32 0)
  %line = call i64* @llvm.experimental.gc.result.p0i64(token %t5)
  %unit = call i64* @_langf_print(i64* %line)
  ret void
}

define i32 @main(i32 %count, i8** %arguments) {
  %status = call i32 @_langf_start(i32 %count, i8** %arguments, void ()* @_langf_entry)
  ret i32 %status
}
