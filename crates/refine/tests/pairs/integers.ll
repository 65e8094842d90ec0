; Integers, poison, undef and loops. `replayed` is a refutation that the interpreter confirms in full.

define i32 @src_proved_distribute(i32 noundef %x, i32 noundef %y) {
  %s = add i32 %x, 3
  %r = mul i32 %s, %y
  ret i32 %r
}
define i32 @tgt_proved_distribute(i32 noundef %x, i32 noundef %y) {
  %p = mul i32 %y, %x
  %q = mul i32 %y, 3
  %r = add i32 %q, %p
  ret i32 %r
}

define i32 @src_proved_or_as_sum(i32 noundef %x, i32 noundef %y) {
  %a = and i32 %x, %y
  %b = xor i32 %x, %y
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt_proved_or_as_sum(i32 noundef %x, i32 noundef %y) {
  %r = or i32 %x, %y
  ret i32 %r
}

define i32 @src_replayed_one_value(i32 %x, i32 %y) {
  ret i32 %x
}
define i32 @tgt_replayed_one_value(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 123456789
  %r = select i1 %c, i32 0, i32 %x
  ret i32 %r
}

define i32 @src_replayed_new_flag(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}
define i32 @tgt_replayed_new_flag(i32 %x, i32 %y) {
  %r = add nsw i32 %x, %y
  ret i32 %r
}

define i32 @src_replayed_new_division(i32 %x, i32 %y) {
  ret i32 0
}
define i32 @tgt_replayed_new_division(i32 %x, i32 %y) {
  %r = udiv i32 1, %y
  ret i32 0
}

define i32 @src_proved_fewer_uses(i32 %x, i32 %y) {
  %r = add i32 %x, %x
  ret i32 %r
}
define i32 @tgt_proved_fewer_uses(i32 %x, i32 %y) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @src_refuted_more_uses(i32 %x, i32 %y) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @tgt_refuted_more_uses(i32 %x, i32 %y) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i32 @src_proved_undef_absorbs(i32 %x, i32 %y) {
  %m = mul i32 undef, 7
  %r = sub i32 %m, %x
  ret i32 %r
}
define i32 @tgt_proved_undef_absorbs(i32 %x, i32 %y) {
  ret i32 undef
}

define i32 @src_refuted_thaw(i32 %x, i32 %y) {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @tgt_refuted_thaw(i32 %x, i32 %y) {
  ret i32 undef
}

define i32 @src_proved_freeze_twice(i32 %x, i32 %y) {
  %a = freeze i32 %x
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_proved_freeze_twice(i32 %x, i32 %y) {
  %r = freeze i32 %x
  ret i32 %r
}

define i32 @src_proved_branch_defines(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 5
  br i1 %c, label %a, label %b
a:
  %f = freeze i32 %x
  ret i32 %f
b:
  ret i32 0
}
define i32 @tgt_proved_branch_defines(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 5
  %r = select i1 %c, i32 5, i32 0
  ret i32 %r
}

define i32 @src_proved_counted_loop(i32 noundef %x, i32 noundef %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %x
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 100
  br i1 %c, label %loop, label %out
out:
  ret i32 %t
}
define i32 @tgt_proved_counted_loop(i32 noundef %x, i32 noundef %y) {
  %r = mul i32 %x, 100
  ret i32 %r
}

define i32 @src_bounded_open_loop(i32 noundef %x, i32 noundef %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %c = icmp ult i32 %i, %x
  br i1 %c, label %loop, label %out
out:
  ret i32 %i
}
define i32 @tgt_bounded_open_loop(i32 noundef %x, i32 noundef %y) {
  ret i32 %x
}

define i32 @src_undecided_endless_target(i32 noundef %x, i32 noundef %y) {
  ret i32 0
}
define i32 @tgt_undecided_endless_target(i32 noundef %x, i32 noundef %y) {
  br label %loop
loop:
  br label %loop
}

define i32 @src_bounded_recursion(i32 noundef %x, i32 noundef %y) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %a, label %b
a:
  ret i32 %y
b:
  %n = sub i32 %x, 1
  %r = call i32 @src_bounded_recursion(i32 %n, i32 %y)
  ret i32 %r
}
define i32 @tgt_bounded_recursion(i32 noundef %x, i32 noundef %y) {
  ret i32 %y
}

define i32 @src_undecided_fence(i32 %x, i32 %y) {
  ret i32 0
}
define i32 @tgt_undecided_fence(i32 %x, i32 %y) {
  fence seq_cst
  ret i32 0
}

define i32 @src_proved_dead_fence(i32 noundef %x, i32 noundef %y) {
  ret i32 0
}
define i32 @tgt_proved_dead_fence(i32 noundef %x, i32 noundef %y) {
  %a = and i32 %x, %y
  %c = icmp ugt i32 %a, %x
  br i1 %c, label %odd, label %out
odd:
  fence seq_cst
  br label %out
out:
  ret i32 0
}

define { i8, <2 x i8> } @src_replayed_lane(<2 x i8> %v) {
  %r = insertvalue { i8, <2 x i8> } zeroinitializer, <2 x i8> %v, 1
  ret { i8, <2 x i8> } %r
}
define { i8, <2 x i8> } @tgt_replayed_lane(<2 x i8> %v) {
  %w = and <2 x i8> %v, <i8 -1, i8 127>
  %r = insertvalue { i8, <2 x i8> } zeroinitializer, <2 x i8> %w, 1
  ret { i8, <2 x i8> } %r
}
