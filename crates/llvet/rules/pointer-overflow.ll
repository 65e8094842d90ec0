; EXPECT: ub pointer-overflow
@kept = global ptr null

define i32 @main() "llvet-source"="c" {
  %next = getelementptr inbounds i32, ptr null, i64 1 ; <- here
  ; twin: %next = getelementptr inbounds i32, ptr null, i64 0
  store ptr %next, ptr @kept
  ret i32 0
}
