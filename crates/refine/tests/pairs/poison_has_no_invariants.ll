; What refines a variable that is always poison has none of its invariants.
declare void @use(i32)

define i32 @src_refuted_poison_has_no_invariants(i32 %n, i32 noundef %x) {
  br label %l

l:
  %v = phi i32 [ poison, %0 ], [ %v, %l ]
  %w = phi i32 [ %x, %0 ], [ %w, %l ]
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  call void @use(i32 %v)
  %z = icmp eq i32 %w, 0
  %zz = zext i1 %z to i32
  call void @use(i32 %zz)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %e

e:
  ret i32 0
}

define i32 @tgt_refuted_poison_has_no_invariants(i32 %n, i32 noundef %x) {
  br label %l

l:
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  call void @use(i32 %x)
  call void @use(i32 0)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %e

e:
  ret i32 0
}
