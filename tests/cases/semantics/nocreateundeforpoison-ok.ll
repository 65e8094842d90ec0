; EXPECT: exit 0
; FLAGS: --strict
; WHY: Poison may come from an argument, also by way of a tail call, or from an attribute of the result.
define i8 @next(i8 %x) nocreateundeforpoison {
  %y = add i8 %x, 1
  ret i8 %y
}

define range(i8 0, 1) i8 @narrow(i8 %x) nocreateundeforpoison {
  ret i8 %x
}

define i8 @make(i8 %x) {
  ret i8 poison
}

define i8 @forward(i8 %x) {
  %y = musttail call i8 @make(i8 0)
  ret i8 %y
}

define i32 @main() {
  %a = call i8 @next(i8 poison)
  %b = call i8 @next(i8 undef)
  %c = call i8 @narrow(i8 5)
  %d = call i8 @forward(i8 poison) nocreateundeforpoison
  ret i32 0
}
