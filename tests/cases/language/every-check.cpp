// WHY: What C++ adds to C's rules, and where its versions differ.
// RUN: run --keep-going --cflags '-w -std=c++17 -fsanitize=vptr -fsanitize=null' %s
// NEEDS: clang++
// EXPECT: ub
// STDERR: error[invalid-value]: 4 is read, which is no value of 'Colour'
// STDERR: error[shift-overflow]: 3 << 31 does not fit in 'int'
// STDERR: error[dynamic-type]: a downcast of a pointer to 'Cat', but the object is of class 'Dog'
// STDERR: error[null-access]: a reference is bound through a null pointer to 'int'
// STDERR: error[missing-return]
// NOT-STDERR: 1 << 31 does
// NOT-STDERR: pointer to 'Dog'

// RUN: run --keep-going --cflags '-w -std=c++20' %s
// NEEDS: clang++
// EXPECT: ub
// STDERR: error[invalid-value]
// STDERR: error[missing-return]
// NOT-STDERR: shift-overflow
enum Colour { red, green, blue };
struct Named { virtual ~Named() {} };
struct Pet { virtual ~Pet() {} };
struct Cat : Pet {};
struct Dog : Named, Pet {};

int one = 1, three = 3, kept, *nothing;
void *pointer_kept;

static int positive(int number) { if (number > 0) return number; }

int main() {
  union { int number; Colour colour; } pun = {4};
  kept = pun.colour;
  kept = one << 31;
  kept = three << 31;
  Dog dog;
  Pet *pet = &dog;
  pointer_kept = static_cast<Dog *>(pet);
  pointer_kept = static_cast<Cat *>(pet);
  int &none = *nothing;
  positive(0);
}
