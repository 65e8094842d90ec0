// RUN: run %s
// NEEDS: clang
// EXPECT: ub data-race
// WHY: A relaxed flag and a signal fence order nothing between threads.
#include <pthread.h>
#include <stdatomic.h>

static atomic_flag lock = ATOMIC_FLAG_INIT;
static int total;

static void *count(void *unused) {
    while ((atomic_flag_test_and_set_explicit)(&lock, memory_order_relaxed)) {}
    (atomic_signal_fence)(memory_order_seq_cst);
    total++;
    (atomic_signal_fence)(memory_order_seq_cst);
    (atomic_flag_clear_explicit)(&lock, memory_order_relaxed);
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, count, NULL);
    count(NULL);
    return pthread_join(other, NULL);
}
