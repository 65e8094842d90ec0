; A load of a slot may not promise more than the source does.
define ptr @src_replayed_slot_not_dereferenceable(ptr noundef %p) {
  ret ptr %p
}

define ptr @tgt_replayed_slot_not_dereferenceable(ptr noundef %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %v = load ptr, ptr %a, !dereferenceable !0
  ret ptr %v
}

!0 = !{i64 4}
