; EXPECT: ub function-type
; WHY: This is clang's check of a call through a `void (*)(void *)` in C++. A hash of each function's type lies before it.
@type = constant { i16, i16, [19 x i8] } { i16 -1, i16 0, [19 x i8] c"'void (*)(void *)'\00" }
@check = global { ptr, i32, i32, ptr } { ptr null, i32 0, i32 0, ptr @type }

declare void @__ubsan_handle_function_type_mismatch(ptr, i64)

define void @_Z10takes_nodeP4Node(ptr %node) !func_sanitize !{i32 -1056584962, i32 111} {
  ret void
}

define void @_Z14takes_anythingPv(ptr %anything) !func_sanitize !{i32 -1056584962, i32 222} {
  ret void
}

define i32 @main() {
  %callee = getelementptr i8, ptr @_Z10takes_nodeP4Node, i64 0
  ; twin: %callee = getelementptr i8, ptr @_Z14takes_anythingPv, i64 0
  %before = getelementptr i8, ptr %callee, i64 -4
  %hash = load i32, ptr %before, !nosanitize !{}
  %is_fine = icmp eq i32 %hash, 222
  br i1 %is_fine, label %done, label %fail
fail:
  %address = ptrtoint ptr %callee to i64
  call void @__ubsan_handle_function_type_mismatch(ptr @check, i64 %address) ; <- here
  br label %done
done:
  call void %callee(ptr null)
  ret i32 0
}
