// NEEDS: clang
// RUN: run --cflags=--target=wasm32-wasi %s
// RUN: run --cflags=--target=riscv32-unknown-elf %s
// RUN: run --cflags=--target=riscv64-unknown-elf %s
// RUN: run --cflags=--target=x86_64-pc-cygwin %s
// RUN: run --cflags=--target=x86_64-unknown-uefi %s
// RUN: run --cflags=--target=x86_64-w64-mingw32 %s
// RUN: run --cflags=--target=i386-linux-gnu %s
// RUN: run --cflags=--target=arm64-apple-macos %s
// RUN: run --cflags=--target=aarch64-pc-windows-msvc %s
// EXPECT: exit 31
// WHY: Each target has its own rule for which arguments the list holds only the address of.
struct pair { int a, b; };
struct wide { long long a, b, c; };
int sum(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  n += __builtin_va_arg(list, struct pair).b;
  n += __builtin_va_arg(list, long double);
  n += __builtin_va_arg(list, struct wide).c;
  n += __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return n;
}
int main(void) { return sum(1, (struct pair){0, 2}, 4.0L, (struct wide){0, 0, 8}, 16); }
