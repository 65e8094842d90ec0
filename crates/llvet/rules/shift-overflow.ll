; EXPECT: ub shift-overflow
; WHY: This is clang's check of `1 << value`.
@int = constant { i16, i16, [6 x i8] } { i16 0, i16 11, [6 x i8] c"'int'\00" }
@check = global { ptr, i32, i32, ptr, ptr } { ptr null, i32 0, i32 0, ptr @int, ptr @int }

declare void @__ubsan_handle_shift_out_of_bounds(ptr, i64, i64)

define i32 @main() {
  %value = add i64 0, 31
  ; twin: %value = add i64 0, 30
  %is_fine = icmp ult i64 %value, 31
  br i1 %is_fine, label %done, label %fail
fail:
  call void @__ubsan_handle_shift_out_of_bounds(ptr @check, i64 1, i64 %value) ; <- here
  br label %done
done:
  ret i32 0
}
