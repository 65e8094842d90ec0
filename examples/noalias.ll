; What a front end might emit for this program. It prints 20 at -O0, and 15 at -O2.
;
;   fn add_twice(total: &int, amount: &int) { *total += *amount; *total += *amount }
;   fn main() { let n = 5; add_twice(&n, &n); print(n) }

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @add_twice(ptr noalias %total, ptr noalias %amount) {
  %a = load i32, ptr %amount
  %t = load i32, ptr %total
  %once = add i32 %t, %a
  store i32 %once, ptr %total
  %b = load i32, ptr %amount
  %twice = add i32 %once, %b
  store i32 %twice, ptr %total
  ret void
}

define i32 @main() {
  %n = alloca i32
  store i32 5, ptr %n
  call void @add_twice(ptr %n, ptr %n)
  %result = load i32, ptr %n
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
