; EXPECT: valid
; WHY: Atomic operations take scopes, volatile, pointers and floating-point values.
define void @f(float %x, ptr %p) {
entry:
  %a1 = load atomic volatile ptr, ptr %p syncscope("singlethread") unordered, align 8
  store atomic float %x, ptr %p release, align 4
  %a2 = cmpxchg weak volatile ptr %p, ptr null, ptr %p monotonic seq_cst, align 8
  %a3 = atomicrmw xchg ptr %p, ptr null acq_rel
  %a4 = atomicrmw uinc_wrap ptr %p, i128 9 seq_cst, align 16
  %a5 = atomicrmw usub_sat ptr %p, i8 1 monotonic
  %a6 = atomicrmw fmaximum ptr %p, float %x acquire
  %a7 = atomicrmw fadd ptr %p, <2 x half> zeroinitializer release
  fence syncscope("device") acq_rel
  ret void
}
