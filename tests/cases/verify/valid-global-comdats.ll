; EXPECT: valid
; WHY: A comdat may be named or implied, and defined after its use.
$a = comdat any
$"b c" = comdat exactmatch
$big = comdat largest
$each = comdat nodeduplicate
@a = linkonce_odr global i32 0, comdat
@b = linkonce_odr global i32 0, comdat($"b c")
@big = global i32 0, comdat, align 8
@each = global i32 0, comdat
define linkonce_odr void @f() section ".text.f" comdat($late) align 16 {
  ret void
}
$late = comdat samesize
