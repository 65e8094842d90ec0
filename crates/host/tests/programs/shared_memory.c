/* What a parent and its child see of each other's mappings. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096L
#define SHOW(call) printf("%s = %ld\n", #call, (long)(call))

static void *memory(size_t size, int flags) { return mmap(0, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0); }

static void reap(void) {
  int status;
  wait(&status), SHOW(status);
}

static void inheritance(void) {
  char *shared = memory(2 * PAGE, MAP_SHARED), *own = memory(PAGE, MAP_PRIVATE), *wiped = memory(PAGE, MAP_PRIVATE);
  char *hidden = memory(PAGE, MAP_PRIVATE), *huge = memory(100L << 30, MAP_PRIVATE | MAP_NORESERVE);
  const char **text = memory(PAGE, MAP_SHARED);
  FILE *file = tmpfile();
  ftruncate(fileno(file), 9);
  char *view = mmap(0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0), read_back[3] = "";
  int segment = shmget(IPC_PRIVATE, 1, 0600);
  struct shmid_ds status;
  shared[0] = own[0] = wiped[0] = huge[99L << 30] = 1;
  madvise(wiped, PAGE, MADV_WIPEONFORK), madvise(hidden, PAGE, MADV_DONTFORK);
  if (!fork()) {
    shared[PAGE] = shared[0] + own[0] + wiped[0] + huge[99L << 30] + msync(hidden, PAGE, MS_ASYNC);
    own[0] = 5, *text = "from the child", view[0] = 'a', pwrite(fileno(file), "b", 1, 1);
    *(char *)shmat(segment, 0, 0) = 7;
    _exit(0);
  }
  reap(), SHOW(shared[PAGE]), SHOW(own[0]), SHOW(wiped[0]), puts(*text), puts(view);
  pread(fileno(file), read_back, 2, 0), puts(read_back), fclose(file);
  shmctl(segment, IPC_STAT, &status), SHOW(status.shm_nattch), SHOW(status.shm_lpid == getpid());
  SHOW(*(char *)shmat(segment, 0, 0)), shmctl(segment, IPC_RMID, 0);
}

static struct {
  pthread_mutex_t mutex;
  pthread_cond_t turned;
  pthread_barrier_t barrier;
  sem_t posted;
  atomic_int flag, word;
  int turn;
} *shared;

static void take_turns(int side) {
  pthread_barrier_wait(&shared->barrier);
  for (int round = 0; round < 5; round++) {
    pthread_mutex_lock(&shared->mutex);
    while (shared->turn % 2 != side) pthread_cond_wait(&shared->turned, &shared->mutex);
    shared->turn++, pthread_cond_signal(&shared->turned), pthread_mutex_unlock(&shared->mutex);
  }
}

static void locks(void) {
  pthread_mutexattr_t mutex;
  pthread_condattr_t condition;
  pthread_barrierattr_t barrier;
  shared = memory(sizeof *shared, MAP_SHARED);
  pthread_mutexattr_init(&mutex), pthread_mutexattr_setpshared(&mutex, 1);
  pthread_mutexattr_settype(&mutex, PTHREAD_MUTEX_ERRORCHECK), pthread_mutex_init(&shared->mutex, &mutex);
  pthread_condattr_init(&condition), pthread_condattr_setpshared(&condition, 1), pthread_cond_init(&shared->turned, &condition);
  pthread_barrierattr_init(&barrier), pthread_barrierattr_setpshared(&barrier, 1);
  pthread_barrier_init(&shared->barrier, &barrier, 2), sem_init(&shared->posted, 1, 0);
  pthread_mutex_lock(&shared->mutex);
  if (!fork()) {
    int refusal = pthread_mutex_unlock(&shared->mutex);
    sem_post(&shared->posted), take_turns(1);
    shared->flag = 1;
    syscall(SYS_futex, &shared->word, FUTEX_WAIT, 0, NULL);
    _exit(refusal);
  }
  sem_wait(&shared->posted), SHOW(pthread_mutex_unlock(&shared->mutex)), take_turns(0);
  while (!shared->flag) continue;
  while (syscall(SYS_futex, &shared->word, FUTEX_WAKE, 1) == 0) usleep(1000);
  reap(), SHOW(shared->turn);
}

int main(void) { inheritance(), locks(); }
