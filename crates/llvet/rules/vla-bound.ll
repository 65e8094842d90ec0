; EXPECT: ub vla-bound
; WHY: This is clang's check of `int row[value]`.
@int = constant { i16, i16, [6 x i8] } { i16 0, i16 11, [6 x i8] c"'int'\00" }
@check = global { ptr, i32, i32, ptr } { ptr null, i32 0, i32 0, ptr @int }

declare void @__ubsan_handle_vla_bound_not_positive(ptr, i64)

define i32 @main() {
  %value = add i64 0, 0
  ; twin: %value = add i64 0, 1
  %is_fine = icmp sgt i64 %value, 0
  br i1 %is_fine, label %done, label %fail
fail:
  call void @__ubsan_handle_vla_bound_not_positive(ptr @check, i64 %value) ; <- here
  br label %done
done:
  ret i32 0
}
