; EXPECT: ub array-index
; WHY: This is clang's check of `account.score[value]`.
@int = constant { i16, i16, [6 x i8] } { i16 0, i16 11, [6 x i8] c"'int'\00" }
@array = constant { i16, i16, [9 x i8] } { i16 -1, i16 0, [9 x i8] c"'int[3]'\00" }
@check = global { ptr, i32, i32, ptr, ptr } { ptr null, i32 0, i32 0, ptr @array, ptr @int }

declare void @__ubsan_handle_out_of_bounds(ptr, i64)

define i32 @main() {
  %value = add i64 0, 3
  ; twin: %value = add i64 0, 2
  %is_fine = icmp ult i64 %value, 3
  br i1 %is_fine, label %done, label %fail
fail:
  call void @__ubsan_handle_out_of_bounds(ptr @check, i64 %value) ; <- here
  br label %done
done:
  ret i32 0
}
