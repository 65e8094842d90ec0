// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// WHY: What another thread prints while the stream is locked never enters the array, so nothing is overwritten.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *print(void *unused) {
  puts("late");
  return unused;
}

int main(void) {
  static char buffer[BUFSIZ];
  pthread_t thread;
  setbuf(stdout, buffer);
  flockfile(stdout);
  puts("held");
  pthread_create(&thread, NULL, print, NULL);
  usleep(1000);
}
