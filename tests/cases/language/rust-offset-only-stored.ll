; WHY: Rust's `offset` is UB as soon as it leaves its object. An address that is only accessed is left to the access.
; EXPECT: ub inbounds
@row = global [2 x i32] zeroinitializer
@kept = global ptr null

define i32 @main() "llvet-source"="rust" {
  %end = getelementptr inbounds i32, ptr @row, i64 2
  store ptr %end, ptr @kept
  %beyond = getelementptr inbounds i32, ptr @row, i64 3 ; <- here
  store ptr %beyond, ptr @kept
  ret i32 0
}
