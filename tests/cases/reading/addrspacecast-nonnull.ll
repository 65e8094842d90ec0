; EXPECT: ub branch-condition
; WHY: `addrspacecast nonnull` of null is poison.
define i32 @main() {
  %slot = alloca ptr
  store ptr null, ptr %slot
  %null = load ptr, ptr %slot
  %far = addrspacecast nonnull ptr %null to ptr addrspace(1)
  %is_null = icmp eq ptr addrspace(1) %far, null
  br i1 %is_null, label %out, label %out ; <- here
out:
  ret i32 0
}
