; EXPECT: ub undefined-address
; WHY: In 8 bits the index is -56, so the step leaves the object (LangRef, getelementptr).
target datalayout = "e-p:32:32:32:8"

define i32 @main() {
  %local = alloca [256 x i8]
  %member = getelementptr inbounds i8, ptr %local, i64 200
  store i8 1, ptr %member ; <- here
  ret i32 0
}
