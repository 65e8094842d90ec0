// epoll, eventfd and timerfd.
#include "outcome.h"
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/timerfd.h>

static int watch(int poller, int operation, int descriptor, unsigned events) {
  struct epoll_event event;
  event.events = events, event.data.fd = descriptor;
  return epoll_ctl(poller, operation, descriptor, &event);
}

// Two digits for each event: its descriptor's distance from the instance's, and its bits.
static long harvest(int poller, int limit, int timeout) {
  struct epoll_event events[4];
  long digits = 0;
  for (int count = epoll_wait(poller, events, limit, timeout), i = 0; i < count; i++)
    digits = digits * 1000 + (events[i].data.fd - poller) * 100 + events[i].events;
  return digits;
}

static void counters(void) {
  eventfd_t value;
  int counter = eventfd(2, EFD_NONBLOCK), semaphore = eventfd(2, EFD_NONBLOCK | EFD_SEMAPHORE);
  SHOW(eventfd(0, 64));
  SHOW(eventfd_write(counter, 5));
  SHOW(read(counter, &value, 4));
  SHOW(eventfd_read(counter, &value));
  SHOW(value * 100 + ready(counter));
  SHOW(read(counter, &value, 8));
  SHOW(eventfd_write(counter, -1));
  SHOW(eventfd_write(counter, -2));
  SHOW(eventfd_write(counter, 1));
  SHOW(ready(counter));
  for (int i = 0; i < 3; i++) SHOW(eventfd_read(semaphore, &value));
  SHOW(value);
  SHOW(fcntl(counter, F_GETFL));
  SHOW(pread(counter, &value, 8, 0));
  close(counter), close(semaphore);
}

static void triggers(void) {
  char byte;
  int poller = epoll_create1(0), ends[2], counter = (pipe2(ends, O_NONBLOCK), eventfd(0, 0));
  int file = open("file", O_CREAT | O_RDWR, 0600);
  SHOW(watch(poller, EPOLL_CTL_ADD, file, EPOLLIN));
  SHOW(watch(poller, EPOLL_CTL_ADD, poller, EPOLLIN));
  SHOW(watch(counter, EPOLL_CTL_ADD, ends[0], EPOLLIN));
  SHOW(watch(poller, EPOLL_CTL_MOD, ends[0], EPOLLIN));
  SHOW(watch(poller, EPOLL_CTL_ADD, ends[0], EPOLLIN));
  SHOW(watch(poller, EPOLL_CTL_ADD, ends[0], EPOLLIN));
  SHOW(watch(poller, EPOLL_CTL_ADD, counter, EPOLLIN));
  SHOW(harvest(poller, 4, 1) + ready(poller));
  eventfd_write(counter, 1), write(ends[1], "ab", 2);
  SHOW(ready(poller));
  // Level-triggered files take turns.
  for (int i = 0; i < 3; i++) SHOW(harvest(poller, 1, 0));
  SHOW(harvest(poller, 4, 0));
  watch(poller, EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLET), watch(poller, EPOLL_CTL_MOD, counter, EPOLLIN | EPOLLONESHOT);
  for (int i = 0; i < 2; i++) SHOW(harvest(poller, 4, 0));
  read(ends[0], &byte, 1), eventfd_write(counter, 1);
  SHOW(harvest(poller, 4, 0));
  write(ends[1], "c", 1), watch(poller, EPOLL_CTL_MOD, counter, EPOLLIN | EPOLLOUT | EPOLLET);
  SHOW(harvest(poller, 4, 0));
  close(ends[1]);
  SHOW(harvest(poller, 4, 0));

  // A file is watched for as long as any descriptor has it.
  int copy = dup(counter), outer = epoll_create(1);
  SHOW(watch(outer, EPOLL_CTL_ADD, poller, EPOLLIN) + (harvest(outer, 4, 0) != 0));
  close(counter), eventfd_write(copy, 1);
  SHOW(harvest(outer, 4, 0) != 0);
  SHOW(harvest(poller, 4, 0));
  eventfd_write(copy, 1), close(copy);
  SHOW(harvest(poller, 4, 0));
  SHOW(epoll_wait(poller, &(struct epoll_event){0}, 0, 0));
}

static void timers(void) {
  uint64_t count;
  struct itimerspec setting;
  int poller = epoll_create(1), slow = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK), quick = timerfd_create(CLOCK_MONOTONIC, 0);
  SHOW(timerfd_create(CLOCK_PROCESS_CPUTIME_ID, 0));
  SHOW(timerfd_settime(slow, 0, &(struct itimerspec){.it_value = {0, -1}}, NULL));
  SHOW(timerfd_gettime(poller, &setting));
  timerfd_settime(slow, 0, &(struct itimerspec){{7}, {1000}}, NULL);
  SHOW(read(slow, &count, 8));
  SHOW(timerfd_gettime(slow, &setting) + setting.it_interval.tv_sec + (setting.it_value.tv_sec > 900));
  watch(poller, EPOLL_CTL_ADD, slow, EPOLLIN), watch(poller, EPOLL_CTL_ADD, quick, EPOLLIN);
  timerfd_settime(quick, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL);
  SHOW(harvest(poller, 4, -1));
  SHOW(read(quick, &count, 8) == 8 && count == 1 && !ready(quick));
  timerfd_settime(quick, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
  usleep(5000);
  SHOW(read(quick, &count, 8) == 8 && count >= 5);
  SHOW(read(quick, &count, 8));
  SHOW(write(quick, &count, 8));
  timerfd_settime(slow, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {1}}, &setting);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(slow, &set);
  SHOW(pselect(slow + 1, &set, NULL, NULL, NULL, NULL) + setting.it_interval.tv_sec);
}

// What a thread wrote before it registered a pointer, or signalled, is no race to read.
static int shared_poller, waker, message;
static void *announce(void *unused) {
  int *box = malloc(sizeof *box);
  *box = 40;
  epoll_ctl(shared_poller, EPOLL_CTL_ADD, waker, &(struct epoll_event){EPOLLIN, {.ptr = box}});
  message = 2;
  eventfd_write(waker, 1);
  return NULL;
}

int main(void) {
  counters();
  triggers();
  timers();
  pthread_t thread;
  struct epoll_event event;
  shared_poller = epoll_create(1), waker = eventfd(0, 0);
  pthread_create(&thread, NULL, announce, NULL);
  epoll_pwait(shared_poller, &event, 1, -1, NULL);
  SHOW(*(int *)event.data.ptr + message);
  free(event.data.ptr);
  pthread_join(thread, NULL);
}
