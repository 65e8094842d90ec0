#include <pthread.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int order, most = 2147483647, unused;
static void *take_turn(void *digit) {
  pthread_mutex_lock(&lock);
  order = 10 * order + (int)(long)digit;
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t thread;
  unused = most + 1;
  pthread_create(&thread, 0, take_turn, (void *)1);
  take_turn((void *)2);
  pthread_join(thread, 0);
  return order;
}
