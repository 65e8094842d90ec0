; EXPECT: ub branch-condition
define i32 @main() {
  %flag = alloca i1
  %unset = load i1, ptr %flag
  br i1 %unset, label %done, label %done ; <- here
  ; twin: br label %done
done:
  ret i32 0
}
