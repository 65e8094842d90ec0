// WHY: A pointer's type need only be compatible with the function's (C17 6.3.2.3p8, 6.7.6.3p15), but clang's check asks for the same type.
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// NOT-STDERR: is called through

// RUN: run --keep-going %s -- wrong
// NEEDS: clang
// EXPECT: ub
// STDERR: error[function-type]: @of_enum is called through a pointer of type 'int (*)(int)'
// STDERR: error[function-type]: @of_int is called through a pointer of type 'int (*)(Size)'
// STDERR: error[function-type]: @of_enum is called through a pointer of type 'int (*)(enum sign)'
// STDERR: error[function-type]: @of_row is called through a pointer of type 'int (*)(int (*)[4])'
// STDERR: error[function-type]: @of_row is called through a pointer of type 'int (*)(const int (*)[])'
// STDERR: error[function-type]: @of_point is called through a pointer of type 'int (*)(void *)'
// STDERR: error[function-type]: @of_point is called through a pointer of type 'int (*)(Span *)'
// STDERR: error[function-type]: @of_narrow_callback is called through a pointer of type 'int (*)(int (*)())'
// STDERR: error[function-type]: @find is called through a pointer of type 'long (*(*)(void))(void)'
// STDERR: error[function-type]: @in_old_style is called through a pointer of type 'int (*)(int, int)'
// STDERR: at 10 sites
#include <stdarg.h>
enum colour { RED, GREEN };
enum sign { MINUS = -1, PLUS = 1 };
typedef enum { SMALL, LARGE } Size;
typedef struct { int x, y; } Point;
typedef struct { int from, to; } Span;
typedef int Getter(void), Row[3];
struct outer { struct inner { int x; } inner; };

static int zero(void) { return 0; }
static int of_enum(enum colour it) { return it; }
static int of_unsigned(const unsigned it) { return it; }
static int of_int(int it) { return it; }
static enum sign to_enum(void) { return 0; }
static int of_row(int (*row)[3]) { return 0; }
static int of_fixed_rows(const Row *rows) { return 0; }
static int of_any_row(int length, int (*row)[length]) { return 0; }
static int of_point(Point *point) { return 0; }
static int of_callback(int (*callback)(int)) { return 0; }
static int of_narrow_callback(int (*callback)(char)) { return 0; }
static int of_many(enum colour it, Point *point, struct inner *inner, _Bool flag, char *const *volatile text, va_list list, ...) { return 0; }
static int of_handler(enum colour it, void (*handler)(void)) { return 0; }
static Getter *find() { return zero; }
static int in_old_style(narrow, it) char narrow; enum colour it; { return 0; }

#define CALL(result, parameters, function, ...) ({ result (*pointer) parameters = (void *)function; pointer(__VA_ARGS__); })

int main(int count, char **words) {
  int sum = CALL(int, (unsigned), of_enum, 0) + CALL(int, (enum colour), of_unsigned, 0) + CALL(int, (Size), of_unsigned, 0);
  sum += CALL(int, (enum sign), of_int, 0) + CALL(int, (void), to_enum);
  sum += CALL(int, (int (*)[]), of_row, 0) + CALL(int, (const int (*)[]), of_fixed_rows, 0) + CALL(int, (int, int (*)[3]), of_any_row, 3, 0);
  sum += CALL(int, (int (*)()), of_callback, 0) + CALL(Getter *, (void), find)() + CALL(int, (int, unsigned), in_old_style, 0, 0);
  sum += CALL(int, (unsigned, Point *, struct inner *, _Bool, char *const *, va_list, ...), of_many, 0, 0, 0, 0, 0, 0);
  sum += CALL(int, (unsigned, void (*)(void) __attribute__((noreturn))), of_handler, 0, 0);
  if (count > 1) {
    typedef long LongGetter(void);
    CALL(int, (int), of_enum, 0);
    CALL(int, (Size), of_int, 0);
    CALL(int, (enum sign), of_enum, 0);
    CALL(int, (int (*)[4]), of_row, 0);
    CALL(int, (const int (*)[]), of_row, 0);
    CALL(int, (void *), of_point, 0);
    CALL(int, (Span *), of_point, 0);
    CALL(int, (int (*)()), of_narrow_callback, 0);
    CALL(LongGetter *, (void), find);
    CALL(int, (int, int), in_old_style, 0, 0);
  }
  return sum;
}
