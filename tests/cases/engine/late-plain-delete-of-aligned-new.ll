; EXPECT: ub mismatched-free
; WHY: A block from `new` with an alignment of 16 lies where a plain one would, yet needs the aligned `delete`.
target triple = "x86_64-unknown-linux-gnu"

declare ptr @_Znwm(i64)
declare ptr @_ZnwmSt11align_val_t(i64, i64)
declare void @_ZdlPv(ptr)

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %delete]
  %is_last = icmp eq i64 %round, 3000
  br i1 %is_last, label %aligned, label %plain
aligned:
  %odd = call ptr @_ZnwmSt11align_val_t(i64 16, i64 16)
  br label %delete
plain:
  %usual = call ptr @_Znwm(i64 16)
  br label %delete
delete:
  %block = phi ptr [%odd, %aligned], [%usual, %plain]
  call void @_ZdlPv(ptr %block) ; <- here
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}
