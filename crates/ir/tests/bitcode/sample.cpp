// A little of everything that a C++ compiler writes. The README says how the files beside it are made.
namespace shapes {
enum class Side : long { left = -1, right = 1L << 40 };
struct Wide { long parts[4]; };
template <typename T, int N = 3> struct Row { T cells[N]; unsigned used : 5; };
struct Shape { virtual ~Shape() {} virtual double area() const = 0; };
struct Square : Shape { double side = 1.5; double area() const override { return side * side; } };
}
using namespace shapes;
typedef int Lanes __attribute__((vector_size(16)));

extern "C" int consume(int count, ...);
Wide widen(Wide narrow);
thread_local Row<short> row = {{1, 2, 3}, 4};
const char *const words[] = {"one", "two" + 1};
long double precise = 0.1L;
__int128 huge = (__int128)-3 << 70;
extern long double other_name __attribute__((alias("precise")));

int count(int *total, Side side, Lanes lanes) {
    static void *const targets[] = {&&add, &&done};
    int expected = 0;
    asm("incl %0" : "+m"(expected));
    goto *targets[side == Side::left];
add:
    __atomic_compare_exchange_n(total, &expected, 1, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    for (int turn = 0; turn < *total; turn++) lanes = __builtin_shufflevector(lanes, lanes + 7, 1, 4, 3, 6);
    switch (__atomic_fetch_add(total, lanes[2], __ATOMIC_RELAXED)) {
    case 1: return consume(2, widen({{1, 2, 3, 4}}), words[expected]);
    case 9: return row.cells[expected];
    }
done:
    try { Square square; return consume(1, &square); } catch (int code) { return code; }
}
