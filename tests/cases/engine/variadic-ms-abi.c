// NEEDS: clang
// RUN: run %s
// RUN: run --cflags=--target=x86_64-unknown-uefi %s
// EXPECT: exit 0
// WHY: va_start follows the function's calling convention.
__attribute__((ms_abi)) int f(int n, ...) {
  __builtin_ms_va_list a; __builtin_ms_va_start(a, n);
  int i = __builtin_va_arg(a, int);
  __builtin_ms_va_end(a); return i;
}
int main(void) { return f(1, 0); }
