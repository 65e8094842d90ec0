; RUN: verify --lint --deny warnings %s
; EXPECT: valid
; WHY: This builds a list on the stack, so each turn needs its own alloca.
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %head = phi ptr [ null, %entry ], [ %node, %loop ]
  %node = alloca ptr
  store ptr %head, ptr %node
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 3
  br i1 %c, label %loop, label %done
done:
  %second = load ptr, ptr %node
  %same = icmp eq ptr %second, %node
  %r = zext i1 %same to i32
  ret i32 %r
}
