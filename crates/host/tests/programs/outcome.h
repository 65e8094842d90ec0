// Prints what a call gives, with its error, so that two runs can be compared line by line.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static void outcome(int line, const char *call, long result) {
  printf("%d: %s = %ld%s%s\n", line, call, result, result == -1 ? ": " : "", result == -1 ? strerror(errno) : "");
}
#define SHOW(call) outcome(__LINE__, #call, (long)(call))

// Every event that holds for a descriptor now.
static int ready(int descriptor) {
  struct pollfd entry = {descriptor, POLLIN | POLLOUT | POLLRDHUP};
  poll(&entry, 1, 0);
  return entry.revents;
}

// The same, once one of `events` holds or an error does.
static int await(int descriptor, int events) {
  struct pollfd entry = {descriptor, events};
  poll(&entry, 1, -1);
  return ready(descriptor);
}
