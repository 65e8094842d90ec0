; Functions as clang spells them for x86-64.
%pair = type { i64, i64 }
%large = type { i64, i64, i64 }

; struct span { char *at; int index; }
define i32 @at(ptr %at, i32 %index) {
  %place = getelementptr i8, ptr %at, i32 %index
  %byte = load i8, ptr %place
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define { ptr, i32 } @span(ptr noundef %at) {
  %first = insertvalue { ptr, i32 } poison, ptr %at, 0
  %both = insertvalue { ptr, i32 } %first, i32 1, 1
  ret { ptr, i32 } %both
}

define i32 @checked(ptr noundef %at, i32 noundef %index) {
  ret i32 %index
}

define void @throwing(ptr %at, i32 %index) personality ptr null {
  resume { ptr, i32 } zeroinitializer
}

define <2 x float> @one_lane() {
  ret <2 x float> <float 1.0, float poison>
}

define i32 @scale(i32 noundef %count, double noundef %factor) {
  ret i32 %count
}

define i32 @wide(i64 noundef %count) {
  ret i32 0
}

define i8 @byte(i8 %byte) {
  ret i8 %byte
}

define i32 @in_memory(ptr noundef byval(%large) align 8 %large) {
  ret i32 0
}

define i32 @sixth(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, ptr noundef byval(%pair) align 8 %pair) {
  %first = load i32, ptr %pair
  ret i32 %first
}

define i32 @seventh(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i32 %small) {
  ret i32 %small
}

!llvm.ident = !{!0}
!0 = !{!"Debian clang version 22.1.8"}
