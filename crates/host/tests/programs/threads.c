/* POSIX and C11 threads, used so that every schedule prints the same. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>
enum { WORKERS = 4, ITEMS = 40 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_spinlock_t spin;
static pthread_key_t key;
static sem_t done;
static int queue, taken, table, spun, slots[WORKERS], ends[2];
static atomic_int destroyed, serial;
static _Thread_local int own = 5;

static void destroy(void *value) { destroyed += *(int *)value, free(value); }
static void make_key(void) { pthread_key_create(&key, destroy); }
static void unlock(void *mutex) { pthread_mutex_unlock(mutex); }
static void announce(void *text) { puts(text); }

static void *work(void *argument) {
  long id = (long)argument, sum = 0;
  pthread_once(&once, make_key);
  int *value = malloc(sizeof *value);
  *value = own += id, pthread_setspecific(key, value);
  for (int i = 0; i < ITEMS / WORKERS; i++) {
    pthread_mutex_lock(&lock);
    while (queue == 0) pthread_cond_wait(&changed, &lock);
    queue--, taken++;
    pthread_mutex_unlock(&lock);
    pthread_rwlock_wrlock(&table_lock), table++, pthread_rwlock_unlock(&table_lock);
    pthread_rwlock_rdlock(&table_lock), sum += table > 0, pthread_rwlock_unlock(&table_lock);
    pthread_spin_lock(&spin), spun++, pthread_spin_unlock(&spin);
  }
  slots[id] = id + 1;
  serial += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
  for (int i = 0; i < WORKERS; i++) sum += slots[i];
  sem_post(&done);
  if (id & 1) pthread_exit((void *)sum);
  return (void *)sum;
}

static void *wait_forever(void *unused) {
  pthread_cleanup_push(announce, "cancelled");
  pthread_mutex_lock(&lock);
  pthread_cleanup_push(unlock, &lock);
  for (;;) pthread_cond_wait(&changed, &lock);
  pthread_cleanup_pop(1);
  pthread_cleanup_pop(0);
}

static void *sleep_forever(void *unused) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  sem_wait(&done), usleep(100), puts("finished first");
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  for (;;) sleep(100);
}

static void *take_signal(void *set) {
  int signal;
  sigwait(set, &signal);
  return (void *)(long)signal;
}

static void *print_locked(void *unused) {
  flockfile(stdout), printf("one "), printf("whole "), puts("line"), funlockfile(stdout);
  return NULL;
}

static int produce(void *unused) { return write(ends[1], "piped", 6); }

static void cancel(void *(*body)(void *)) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, body, NULL);
  printf("%d\n", pthread_tryjoin_np(thread, NULL) == EBUSY);
  pthread_cancel(thread), sem_post(&done), pthread_join(thread, &result), sem_trywait(&done);
  printf("%d\n", result == PTHREAD_CANCELED);
}

int main(void) {
  pthread_t threads[WORKERS];
  void *result;
  pthread_barrier_init(&barrier, NULL, WORKERS), pthread_spin_init(&spin, 0), sem_init(&done, 0, 0);
  for (long i = 0; i < WORKERS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < ITEMS; i++) pthread_mutex_lock(&lock), queue++, pthread_cond_signal(&changed), pthread_mutex_unlock(&lock);
  for (int i = 0; i < WORKERS; i++) sem_wait(&done);
  printf("%d %d %d\n", taken, table, spun);
  for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], &result), printf("%ld ", (long)result);
  printf("%d %d %d\n", destroyed, serial, own);
  pthread_create(threads, NULL, print_locked, NULL), puts("one whole line"), pthread_join(threads[0], NULL);
  cancel(wait_forever), cancel(sleep_forever);

  pthread_mutexattr_t kind;
  pthread_mutex_t checked;
  pthread_mutexattr_init(&kind), pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK), pthread_mutex_init(&checked, &kind);
  printf("%d ", pthread_mutex_unlock(&checked)), pthread_mutex_lock(&checked), printf("%d ", pthread_mutex_lock(&checked));
  printf("%d ", pthread_mutex_trylock(&checked)), printf("%d\n", pthread_cond_timedwait(&changed, &checked, &(struct timespec){1}));

  sigset_t set;
  sigemptyset(&set), sigaddset(&set, SIGUSR1), pthread_sigmask(SIG_BLOCK, &set, NULL);
  pthread_create(threads, NULL, take_signal, &set), pthread_kill(threads[0], SIGUSR1), pthread_join(threads[0], &result);
  thrd_t producer;
  char text[8];
  int written;
  if (pipe(ends) || thrd_create(&producer, produce, NULL) != thrd_success || read(ends[0], text, 8) != 6) return 1;
  thrd_join(producer, &written);
  printf("%ld %s %d\n", (long)result, text, written);
  pthread_exit(NULL);
}
