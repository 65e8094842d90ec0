// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0 1 60
// WHY: The functions behind the macros order memory as the macros do, by their own order or with fences.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_flag lock = ATOMIC_FLAG_INIT;
static int total;

static void *count(void *unused) {
    for (int i = 0; i < 10; i++) {
        while ((atomic_flag_test_and_set)(&lock)) {}
        total++;
        (atomic_flag_clear)(&lock);

        while ((atomic_flag_test_and_set_explicit)(&lock, memory_order_acquire)) {}
        total++;
        (atomic_flag_clear_explicit)(&lock, memory_order_release);

        while ((atomic_flag_test_and_set_explicit)(&lock, memory_order_relaxed)) {}
        (atomic_thread_fence)(memory_order_acquire);
        total++;
        (atomic_thread_fence)(memory_order_release);
        (atomic_flag_clear_explicit)(&lock, memory_order_relaxed);
    }
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, count, NULL);
    count(NULL);
    pthread_join(other, NULL);
    int was_set = (atomic_flag_test_and_set)(&lock);
    printf("%d %d %d\n", was_set, (atomic_flag_test_and_set)(&lock), total);
}
