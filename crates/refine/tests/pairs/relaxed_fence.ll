; `!mmra` weakens a fence.
define void @src_undecided_relaxed_fence(ptr %p) {
  fence release
  ret void
}

define void @tgt_undecided_relaxed_fence(ptr %p) {
  fence release, !mmra !0
  ret void
}

!0 = !{!"a", !"b"}
