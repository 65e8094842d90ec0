; EXPECT: ub invalid-value
; WHY: This is clang's check of `*flag`.
@bool = constant { i16, i16, [7 x i8] } { i16 0, i16 6, [7 x i8] c"'bool'\00" }
@check = global { ptr, i32, i32, ptr } { ptr null, i32 0, i32 0, ptr @bool }

declare void @__ubsan_handle_load_invalid_value(ptr, i64)

define i32 @main() {
  %value = add i64 0, 2
  ; twin: %value = add i64 0, 1
  %is_fine = icmp ule i64 %value, 1
  br i1 %is_fine, label %done, label %fail
fail:
  call void @__ubsan_handle_load_invalid_value(ptr @check, i64 %value) ; <- here
  br label %done
done:
  ret i32 0
}
