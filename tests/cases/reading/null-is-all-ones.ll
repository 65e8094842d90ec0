; EXPECT: exit 0
; WHY: The layout says what bits null has in an address space.
target datalayout = "e-po1:64:64"

@null = global ptr addrspace(1) null

define i32 @main() {
  %stored = load i64, ptr @null
  %computed = ptrtoint ptr addrspace(1) null to i64
  %both = and i64 %stored, %computed
  %is_wrong = icmp ne i64 %both, -1
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
