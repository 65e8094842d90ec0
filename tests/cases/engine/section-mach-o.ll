; RUN: run %s
; EXPECT: exit 6
; WHY: ld64 defines `section$start$` and `section$end$`, and dyld runs `__mod_init_func`.
target triple = "x86_64-apple-macosx13.0"
@a = global i32 0, section "__DATA,__table"
@b = global i32 2, section "__DATA,__table,regular,no_dead_strip"
@hook = global ptr @early, section "__DATA,__mod_init_func,mod_init_funcs"
@"\01section$start$__DATA$__table" = external global i32
@"\01section$end$__DATA$__table" = external global i32
define void @early() {
  store i32 1, ptr @a
  ret void
}
define i32 @main() {
entry:
  br label %test
test:
  %p = phi ptr [ @"\01section$start$__DATA$__table", %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %new, %body ]
  %more = icmp ult ptr %p, @"\01section$end$__DATA$__table"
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
