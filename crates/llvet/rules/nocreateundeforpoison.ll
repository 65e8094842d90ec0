; EXPECT: ub nocreateundeforpoison
define i8 @next(i8 %x) nocreateundeforpoison {
  %y = add nuw i8 %x, 1
  ; twin: %y = add i8 %x, 1
  ret i8 %y ; <- here
}

define i32 @main() {
  %unused = call i8 @next(i8 255)
  ret i32 0
}
