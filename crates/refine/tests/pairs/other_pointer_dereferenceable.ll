; The promise is about the pointer that the later load reads.
@G = global i32 0

define ptr @src_replayed_other_pointer_dereferenceable(ptr %q) {
  %o = load ptr, ptr %q, !noundef !0
  store ptr @G, ptr %q
  %v = load ptr, ptr %q, !dereferenceable !1
  ret ptr %o
}

define ptr @tgt_replayed_other_pointer_dereferenceable(ptr %q) {
  %o = load ptr, ptr %q, !dereferenceable !1
  store ptr @G, ptr %q
  ret ptr %o
}

!0 = !{}
!1 = !{i64 4}
