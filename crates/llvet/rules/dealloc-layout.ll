; EXPECT: ub dealloc-layout
define i32 @main() {
  %block = call ptr @__rust_alloc(i64 8, i64 8)
  call void @__rust_dealloc(ptr %block, i64 16, i64 8) ; <- here
  ; twin: call void @__rust_dealloc(ptr %block, i64 8, i64 8)
  ret i32 0
}

; Rust's default allocator.
@__rust_alloc = alias ptr (i64, i64), ptr @__rdl_alloc
@__rust_dealloc = alias void (ptr, i64, i64), ptr @__rdl_dealloc
declare ptr @malloc(i64)
declare void @free(ptr)

define ptr @__rdl_alloc(i64 %size, i64 %align) {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}

define void @__rdl_dealloc(ptr %block, i64 %size, i64 %align) {
  call void @free(ptr %block)
  ret void
}
