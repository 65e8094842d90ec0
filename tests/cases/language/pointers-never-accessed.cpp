// WHY: A reference or a member needs an object, even if nothing is read ([dcl.ref]p5, [expr.ref]). UBSan reports each.
// RUN: run %s
// NEEDS: clang++
// EXPECT: exit 4

// RUN: run --keep-going %s -- wrong
// NEEDS: clang++
// EXPECT: ub
// STDERR: error[null-access]: a reference is bound through a null pointer to 'int'
// STDERR: error[null-access]: a member is accessed through a null pointer to 'Pair'
// STDERR: error[misaligned]: a reference is bound through a pointer with alignment 1, but 'int' needs 4
// STDERR: error[misaligned]: a member is accessed through a pointer with alignment 1, but 'Pair' needs 4
// STDERR: at 4 sites
struct Pair { int first, second; };
struct Derived : Pair {};
struct __attribute__((packed)) Packed { char tag; int number; };
void *sink;

int main(int count, char **) {
  alignas(4) char bytes[16];
  Pair pairs[2], *end = pairs + 2, *null = nullptr, *odd = reinterpret_cast<Pair *>(bytes + 1);
  int &fine = pairs[count - count].second;
  sink = &reinterpret_cast<Packed *>(odd)->number;
  sink = static_cast<Derived *>(null);
  sink = &(end - 1)->second;
  if (count > 1) {
    int &none = *reinterpret_cast<int *>(null);
    sink = &null->first;
    int &skewed = *reinterpret_cast<int *>(odd);
    sink = &odd->second;
  }
  return reinterpret_cast<long>(&static_cast<Pair *>(nullptr)->second);
}
