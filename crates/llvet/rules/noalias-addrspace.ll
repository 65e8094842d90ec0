; EXPECT: ub noalias-addrspace
@shared = addrspace(3) global i32 0

define i32 @main() {
  %generic = addrspacecast ptr addrspace(3) @shared to ptr
  %old = atomicrmw add ptr %generic, i32 1 monotonic, !noalias.addrspace !{i32 3, i32 6} ; <- here
  ; twin: %old = atomicrmw add ptr %generic, i32 1 monotonic, !noalias.addrspace !{i32 5, i32 6}
  ret i32 %old
}
