; EXPECT: ub branch-condition
; WHY: A load of a class that `!nofpclass` excludes gives poison.
@cell = global float +qnan

define i32 @main() {
  %value = load float, ptr @cell, !nofpclass !{i32 3}
  %is_ordered = fcmp ord float %value, 0.0
  br i1 %is_ordered, label %out, label %out ; <- here
out:
  ret i32 0
}
