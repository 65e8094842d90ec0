; EXPECT: ub missing-return
; WHY: This is clang's check of `int f(long value) { if (value) return 1; }`.
@check = global { ptr, i32, i32 } { ptr null, i32 0, i32 0 }

declare void @__ubsan_handle_missing_return(ptr)

define i32 @main() {
  %value = add i64 0, 0
  ; twin: %value = add i64 0, 1
  %is_fine = icmp ne i64 %value, 0
  br i1 %is_fine, label %done, label %fail
fail:
  call void @__ubsan_handle_missing_return(ptr @check) ; <- here
  br label %done
done:
  ret i32 0
}
