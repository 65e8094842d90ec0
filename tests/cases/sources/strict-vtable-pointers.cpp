// RUN: run -O 2 --cflags=-fstrict-vtable-pointers %s
// RUN: run -O 2 "--cflags=-fstrict-vtable-pointers -Xclang -disable-llvm-passes" %s
// NEEDS: clang
// EXPECT: exit 0
// NOT-STDERR: warning
// Valid C++ that changes the dynamic type of storage, so its vtable pointers have `!invariant.group` and `inrange`.
#include <memory>
#include <new>
#include <variant>
#include <vector>

struct Shape {
  virtual int sides() const { return 0; }
  virtual void grow() {}
  virtual ~Shape() {}
};
struct Square : Shape {
  int sides() const override { return 4; }
};
struct Triangle : Shape {
  int sides() const override { return 3; }
  void grow() override { new (this) Square; }
};
struct Left : virtual Shape {
  int sides() const override { return 5; }
};
struct Right : virtual Shape {
  virtual int other() const { return 6; }
};
struct Both : Left, Right {};
template <class T> struct Holder { T held; };

__attribute__((noinline)) int sides(const Shape *shape) { return shape->sides(); }
__attribute__((noinline)) void grow(Shape *shape) { shape->grow(); }
volatile int rounds = 4;

int main() {
  int sum = 0;
  alignas(Shape) unsigned char storage[sizeof(Square)];
  for (int i = 0; i < rounds; i++) {
    Shape *shape = new (storage) Triangle;
    sum += shape->sides();
    grow(shape);
    sum += std::launder(shape)->sides();
    std::launder(shape)->~Shape();
  }
  for (int i = 0; i < rounds; i++) {
    Shape *shape = i % 2 ? static_cast<Shape *>(new (storage) Square) : new (storage) Triangle;
    sum += sides(shape) + shape->sides();
    shape->~Shape();
  }

  // Clang launders no pointer to a class that only holds a dynamic one.
  new (storage) Holder<Square>;
  sum += sides(&std::launder(reinterpret_cast<Holder<Square> *>(storage))->held);
  new (storage) Holder<Triangle>;
  sum += sides(&std::launder(reinterpret_cast<Holder<Triangle> *>(storage))->held);

  std::variant<Square, Triangle> either;
  std::vector<std::unique_ptr<Shape>> shapes;
  for (int i = 0; i < rounds; i++) {
    if (i % 2) either.emplace<Square>(); else either.emplace<Triangle>();
    sum += std::visit([](const Shape &shape) { return sides(&shape); }, either);
    shapes.push_back(std::make_unique<Both>());
  }
  for (auto &shape : shapes) sum += shape->sides() + dynamic_cast<Right &>(*shape).other();
  return sum != 28 + 28 + 7 + 14 + 44;
}
