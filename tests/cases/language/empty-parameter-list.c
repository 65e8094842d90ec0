// WHY: `f()` in a definition is compatible with `f(void)`, although clang's hashes of the two types differ.
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 5

// RUN: run --keep-going %s -- wrong
// NEEDS: clang
// EXPECT: ub
// STDERR: @two is called through a pointer of type 'void (*)(void)'
// STDERR: @nothing is called through a pointer of type 'void (*)(void (*)(void))'
// STDERR: @prototyped is called through a pointer of type 'unsigned int (*)(void)'
struct wide { long part[4]; };
typedef void Test(void);

static void nothing() {}
static int two() { return 2; }
static struct wide three() { return (struct wide){{3}}; }
static void (*find())(void) { return nothing; }
static int prototyped(void) { return 0; }

int main(int count, char **words) {
  int (*number)(void) = two;
  struct wide (*wide)(void) = three;
  Test *(*finder)(void) = find;
  finder()();
  if (count > 1) {
    ((Test *)two)();
    ((void (*)(Test *))nothing)(nothing);
    ((unsigned (*)(void))prototyped)();
  }
  return number() + wide().part[0];
}
