; EXPECT: exit 6
; WHY: The order of blocks in the text means nothing (LangRef, Functions), so the loop adds 1, 2 and 3, as it does natively and on the reference engine.
@bytes = constant [8 x i8] c"\00\01\00\02\00\03\00\28"

define i32 @main() {
entry:
  br label %header

body:
  %second = getelementptr i8, ptr %at, i64 1
  %next = getelementptr i8, ptr %at, i64 2
  %byte = load i8, ptr %second
  %wide = zext i8 %byte to i32
  %more = add i32 %sum, %wide
  %turn.next = add i32 %turn, 1
  br label %header

header:
  %at = phi ptr [ @bytes, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %turn = phi i32 [ 0, %entry ], [ %turn.next, %body ]
  %done = icmp eq i32 %turn, 3
  br i1 %done, label %exit, label %body

exit:
  ret i32 %sum
}
