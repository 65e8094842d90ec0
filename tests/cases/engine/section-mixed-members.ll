; RUN: run %s
; EXPECT: exit 34
; WHY: LLVM emits the mutable members together and then the constant one, and the linker joins them (GNU ld manual, Input Section Example).
@a = global i32 1, section "table"
@b = constant i32 2, section "table"
@c = global i32 4, section "table"
@__start_table = external hidden global i32
@__stop_table = external hidden global i32
define i32 @main() {
entry:
  br label %test
test:
  %p = phi ptr [ @__start_table, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %new, %body ]
  %more = icmp ult ptr %p, @__stop_table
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
