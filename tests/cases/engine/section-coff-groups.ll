; RUN: run %s
; EXPECT: exit 6
; WHY: The linker sorts `name$suffix` by suffix (PE format, Grouped Sections), and the runtime calls `.CRT$XCU`.
target triple = "x86_64-pc-windows-msvc"
@last = global i32 3, section "table$z"
@b = global i32 2, section "table$m"
@first = global i32 0, section "table$a"
@hooks = global [2 x ptr] [ptr null, ptr @early], section ".CRT$XCU"
define void @early() {
  store i32 1, ptr @first
  ret void
}
define i32 @main() {
entry:
  br label %test
test:
  %p = phi ptr [ @first, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %new, %body ]
  %more = icmp ult ptr %p, @last
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p
  %shifted = mul i32 %sum, 4
  %new = add i32 %shifted, %value
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br label %test
done:
  ret i32 %sum
}
