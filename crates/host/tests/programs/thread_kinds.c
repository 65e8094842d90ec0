/* The attributes of threads and locks, and what they change. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define SHOW(call) printf("%s = %ld\n", #call, (long)(call))
#define FAILURE(call) (errno = 0, (void)(call), printf("%s: errno %d\n", #call, errno))

static void run(void *(*function)(void *), const pthread_attr_t *attributes, void *argument) {
  pthread_t thread;
  int error = pthread_create(&thread, attributes, function, argument);
  error ? SHOW(error) : pthread_join(thread, NULL);
}

__attribute__((noinline)) static int stays_inside(size_t lowest, size_t size, int depth) {
  volatile char local[1000];
  local[0] = (size_t)local - lowest < size && (size_t)local - lowest > size / 4;
  return (depth == 0 || stays_inside(lowest, size, depth - 1)) && local[0];
}

static void *check_stack(void *shows_size) {
  pthread_attr_t attributes;
  void *lowest, *block = malloc(1);
  size_t size, guard;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size), pthread_attr_getguardsize(&attributes, &guard);
  SHOW(stays_inside((size_t)lowest, size, 100)), SHOW((size_t)block - (size_t)lowest < size), SHOW(guard);
  if (shows_size) SHOW(size);
  pthread_attr_destroy(&attributes), free(block);
  return NULL;
}

static void *show_inherited(void *unused) {
  char name[16];
  cpu_set_t set;
  SHOW(pthread_getname_np(pthread_self(), name, 15)), pthread_getname_np(pthread_self(), name, 16), puts(name);
  sched_getaffinity(0, sizeof set, &set), SHOW(CPU_COUNT(&set)), SHOW(CPU_ISSET(sched_getcpu(), &set));
  return NULL;
}

static void attributes_of_threads(void) {
  pthread_attr_t attributes;
  struct sched_param priority = {5};
  int value;
  check_stack(NULL);
  pthread_attr_init(&attributes);
  SHOW(pthread_attr_setstacksize(&attributes, 100)), SHOW(pthread_attr_setdetachstate(&attributes, 7));
  SHOW(pthread_attr_setscope(&attributes, PTHREAD_SCOPE_PROCESS)), SHOW(pthread_attr_setschedparam(&attributes, &priority));
  pthread_attr_setstacksize(&attributes, 1 << 19), pthread_attr_setguardsize(&attributes, 5000);
  run(check_stack, &attributes, "");
  SHOW(pthread_attr_setschedpolicy(&attributes, SCHED_RR)), SHOW(pthread_attr_setschedparam(&attributes, &priority));
  pthread_attr_getschedpolicy(&attributes, &value), pthread_attr_getschedparam(&attributes, &priority);
  SHOW(value), SHOW(priority.sched_priority), SHOW(pthread_setschedparam(pthread_self(), SCHED_OTHER, &priority));

  cpu_set_t set;
  CPU_ZERO(&set);
  SHOW(pthread_setaffinity_np(pthread_self(), sizeof set, &set));
  CPU_SET(sched_getcpu(), &set), SHOW(pthread_setaffinity_np(pthread_self(), sizeof set, &set));
  pthread_setname_np(pthread_self(), "parent"), run(show_inherited, &attributes, NULL);
  pthread_attr_destroy(&attributes);
}

static void *lock_and_end(void *mutex) { return pthread_mutex_lock(mutex), NULL; }

static void robust(void) {
  pthread_mutexattr_t attributes;
  pthread_mutex_t mutex;
  int type, shared, is_robust;
  pthread_mutexattr_init(&attributes), SHOW(pthread_mutexattr_settype(&attributes, 9));
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST), pthread_mutexattr_setpshared(&attributes, 1);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE), pthread_mutexattr_gettype(&attributes, &type);
  pthread_mutexattr_getpshared(&attributes, &shared), pthread_mutexattr_getrobust(&attributes, &is_robust);
  SHOW(type), SHOW(shared), SHOW(is_robust);
  pthread_mutex_init(&mutex, &attributes), run(lock_and_end, NULL, &mutex);
  SHOW(pthread_mutex_lock(&mutex)), SHOW(pthread_mutex_consistent(&mutex)), SHOW(pthread_mutex_consistent(&mutex));
  SHOW(pthread_mutex_unlock(&mutex)), SHOW(pthread_mutex_unlock(&mutex)), run(lock_and_end, NULL, &mutex);
  SHOW(pthread_mutex_trylock(&mutex)), SHOW(pthread_mutex_unlock(&mutex)), SHOW(pthread_mutex_lock(&mutex));
}

struct shared {
  pthread_mutex_t mutex;
  pthread_cond_t turned;
  pthread_barrier_t barrier;
  sem_t *done;
  int turn;
};

static void take_turns(struct shared *shared, int side) {
  pthread_barrier_wait(&shared->barrier);
  for (int round = 0; round < 5; round++) {
    pthread_mutex_lock(&shared->mutex);
    while (shared->turn % 2 != side) pthread_cond_wait(&shared->turned, &shared->mutex);
    shared->turn++, pthread_cond_signal(&shared->turned), pthread_mutex_unlock(&shared->mutex);
  }
}

static void *second_side(void *shared) { return take_turns(shared, 1), sem_post(((struct shared *)shared)->done), NULL; }

static void in_shared_memory(void) {
  struct shared *shared = mmap(0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  char name[40];
  pthread_t thread;
  int value;
  sprintf(name, "/llvet-semaphore-%d", getpid());
  FAILURE(sem_open(name, 0)), shared->done = sem_open(name, O_CREAT | O_EXCL, 0600, 1);
  SHOW(sem_open(name, O_CREAT, 0600, 7) == shared->done), FAILURE(sem_open(name, O_CREAT | O_EXCL, 0600, 1));
  SHOW(sem_close(shared->done)), SHOW(sem_trywait(shared->done)), SHOW(sem_unlink(name)), FAILURE(sem_unlink(name));
  pthread_barrier_init(&shared->barrier, NULL, 2), pthread_create(&thread, NULL, second_side, shared);
  take_turns(shared, 0), sem_wait(shared->done), SHOW(shared->turn), pthread_join(thread, NULL);
  sem_getvalue(shared->done, &value), SHOW(value), SHOW(sem_close(shared->done));
}

static void heap_and_limits(void) {
  size_t before = mallinfo2().uordblks;
  char *volatile block = malloc(50000), *pages = pvalloc(1);
  SHOW(mallinfo2().uordblks - before >= 50000), SHOW(malloc_usable_size(pages) >= 4096), free(block), free(pages);
  SHOW(mallopt(M_MXFAST, 1000)), SHOW(mallopt(M_MXFAST, 64));
  struct rlimit none = {0, 0}, old;
  SHOW(prlimit(0, RLIMIT_CORE, &none, NULL)), SHOW(prlimit(getpid(), RLIMIT_CORE, NULL, &old)), SHOW(old.rlim_max);
}

int main(void) { heap_and_limits(), robust(), in_shared_memory(), attributes_of_threads(); }
