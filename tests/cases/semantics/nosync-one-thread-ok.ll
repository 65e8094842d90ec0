; EXPECT: exit 1
; FLAGS: --strict
; WHY: Ordered operations synchronise with nothing while there is no other thread.
@count = global i32 0

define i32 @main() nosync {
  %old = atomicrmw add ptr @count, i32 1 seq_cst
  fence seq_cst
  %new = load atomic i32, ptr @count acquire, align 4
  ret i32 %new
}
