; EXPECT: valid
; WHY: Names may be keywords and may contain dots, dollars and hyphens, and each sigil has its own namespace.
%ret = type { i8 }
$ret = comdat any
@ret = global %ret zeroinitializer, comdat
define i32 @define(i32 %i32, i32 %-a.$_) {
label:
  %ret = add i32 %i32, %-a.$_
  br label %i64
i64:
  br label %add
add:
  ret i32 %ret
}
!ret = !{}
