; Loops that go round in step are proved for every trip count.
declare void @use(i32)
declare i32 @pure(i32) memory(none) nounwind willreturn

define i32 @src_proved_counter_is_not_negative(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = sext i32 %i to i64
  %q = getelementptr inbounds i32, ptr %p, i64 %w
  %v = load i32, ptr %q
  %t = add i32 %s, %v
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}
define i32 @tgt_proved_counter_is_not_negative(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = zext nneg i32 %i to i64
  %q = getelementptr inbounds i32, ptr %p, i64 %w
  %v = load i32, ptr %q
  %t = add i32 %s, %v
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}

; It is wrong after 2^31 turns.
define i32 @src_bounded_counter_may_wrap(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = sext i32 %i to i64
  store i64 %w, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 0
}
define i32 @tgt_bounded_counter_may_wrap(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = zext i32 %i to i64
  store i64 %w, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 0
}

define i32 @src_proved_allocas_become_phis(ptr noundef %p, i32 noundef %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 0, ptr %a
  store i32 0, ptr %b
  br label %head
head:
  %i = load i32, ptr %b
  %s = load i32, ptr %a
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %t = add i32 %s, %i
  store i32 %t, ptr %a
  %next = add nsw i32 %i, 1
  store i32 %next, ptr %b
  br label %head
done:
  ret i32 %s
}
define i32 @tgt_proved_allocas_become_phis(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %t = add i32 %s, %i
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}

define i32 @src_bounded_late_difference(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 0
}
define i32 @tgt_bounded_late_difference(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %m = and i32 %i, 1023
  call void @use(i32 %m)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 0
}

define i32 @src_proved_widened_counter(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = sext i32 %i to i64
  %q = getelementptr inbounds i32, ptr %p, i64 %w
  %v = load i32, ptr %q
  %t = add i32 %s, %v
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}
define i32 @tgt_proved_widened_counter(ptr noundef %p, i32 noundef %n) {
entry:
  %wide = sext i32 %n to i64
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i64 %i, %wide
  br i1 %more, label %body, label %done
body:
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %q
  %t = add i32 %s, %v
  %next = add nuw nsw i64 %i, 1
  br label %head
done:
  ret i32 %s
}

define i32 @src_proved_load_carried_in_phi(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %v = load i32, ptr %p
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %t = add i32 %v, %i
  store i32 %t, ptr %p
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %v
}
define i32 @tgt_proved_load_carried_in_phi(ptr noundef %p, i32 noundef %n) {
entry:
  %first = load i32, ptr %p
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %v = phi i32 [ %first, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %t = add i32 %v, %i
  store i32 %t, ptr %p
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %v
}

define i32 @src_refuted_load_hoisted_over_call(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %v = load i32, ptr %p
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %v
}
define i32 @tgt_refuted_load_hoisted_over_call(ptr noundef %p, i32 noundef %n) {
entry:
  %v = load i32, ptr %p
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %v
}

define i32 @src_replayed_load_hoisted_out_of_empty_loop(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %t = load i32, ptr %p
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}
define i32 @tgt_replayed_load_hoisted_out_of_empty_loop(ptr noundef %p, i32 noundef %n) {
entry:
  %t = load i32, ptr %p
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %s
}

define i32 @src_proved_equal_phis_merged(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %j = phi i32 [ 0, %entry ], [ %k, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %j)
  %k = add i32 %j, 1
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %i
}
define i32 @tgt_proved_equal_phis_merged(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}

define void @src_proved_freeze_hoisted(i32 %x, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %f = freeze i32 %x
  call void @use(i32 %f)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_proved_freeze_hoisted(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %f)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

define void @src_refuted_freeze_sunk(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %f)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_refuted_freeze_sunk(i32 %x, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %f = freeze i32 %x
  call void @use(i32 %f)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

define i32 @src_undecided_new_progress(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 2
  br label %head
done:
  ret i32 0
}
define i32 @tgt_undecided_new_progress(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 2
  br label %head, !llvm.loop !0
done:
  ret i32 0
}

; Each choice is wrong or passes the bound, which is no proof.
define i32 @src_bounded_source_may_choose_to_go_on() {
entry:
  %n = freeze i32 poison
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 0
}
define i32 @tgt_bounded_source_may_choose_to_go_on() {
  ret i32 1
}

define void @src_bounded_filled_at_once(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %q = getelementptr inbounds i8, ptr %p, i32 %i
  store i8 0, ptr %q
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_bounded_filled_at_once(ptr noundef %p, i32 noundef %n) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
