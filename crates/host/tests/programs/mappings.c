/* Mappings, page by page. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define PAGE 4096L
#define RW (PROT_READ | PROT_WRITE)
#define MEMORY (MAP_PRIVATE | MAP_ANONYMOUS)
#define SHOW(call) (errno = 0, show(#call, (long)(call)))
#define FAILS(call) SHOW((call) == MAP_FAILED)

static void show(const char *text, long value) { printf("%s = %ld, errno %d\n", text, value, errno); }

static int byte_of(int file, long offset) {
  char byte = -1;
  pread(file, &byte, 1, offset);
  return byte;
}

static void holes(void) {
  char *p = mmap(0, 4 * PAGE, RW, MEMORY, -1, 0);
  unsigned char resident[4];
  p[0] = 1, p[PAGE] = 2, p[3 * PAGE] = 4;
  SHOW(mincore(p, 4 * PAGE, resident)), SHOW(resident[0] + 2 * resident[1] + 4 * resident[2] + 8 * resident[3]);
  SHOW(munmap(p + PAGE, 1)), SHOW(munmap(p + PAGE, PAGE)), SHOW(munmap(p + 1, 1)), SHOW(munmap(p, 0));
  SHOW(mincore(p, 2 * PAGE, resident)), SHOW(msync(p, 2 * PAGE, MS_SYNC)), SHOW(madvise(p, 2 * PAGE, MADV_NORMAL));
  SHOW(mprotect(p, 2 * PAGE, RW)), SHOW(mprotect(p + 1, 1, RW)), SHOW(mprotect(p, 1, 64)), SHOW(mlock(p + PAGE, 1));
  SHOW(msync(p, 1, MS_SYNC | MS_ASYNC)), SHOW(madvise(p, 1, 5)), SHOW(posix_madvise(p + 1, 1, 0)), SHOW(msync(0, 1, 0));
  FAILS(mmap(p, 2 * PAGE, RW, MEMORY | MAP_FIXED_NOREPLACE, -1, 0));
  SHOW(mmap(p + PAGE, PAGE, RW, MEMORY | MAP_FIXED_NOREPLACE, -1, 0) == p + PAGE), SHOW(p[PAGE]);
  SHOW(mmap(p + 3 * PAGE, PAGE, RW, MEMORY | MAP_FIXED, -1, 0) == p + 3 * PAGE), SHOW(p[0]), SHOW(p[3 * PAGE]);
  SHOW(posix_madvise(p, 1, POSIX_MADV_DONTNEED)), SHOW(p[0]);
  SHOW(mlock(p + 9, 1)), SHOW(madvise(p, 1, MADV_DONTNEED)), SHOW(munlock(p, 1));
  SHOW(madvise(p, 1, MADV_DONTNEED)), SHOW(p[0]);
  p[2 * PAGE] = 3;
  munmap(p, 4 * PAGE);
  SHOW(mmap(p, 3 * PAGE, RW, MEMORY | MAP_FIXED, -1, 0) == p), SHOW(p[2 * PAGE]), munmap(p, 3 * PAGE);
  FAILS(mmap(0, 0, RW, MEMORY, -1, 0)), FAILS(mmap(0, 1, RW, MAP_ANONYMOUS, -1, 0)), FAILS(mmap(0, -1, RW, MEMORY, -1, 0));
  FAILS(mmap(0, 1, RW, MAP_PRIVATE, 99, 0)), FAILS(mmap(p + 1, 1, RW, MEMORY | MAP_FIXED, -1, 0));
  char *fixed = mmap((void *)0x900000000, PAGE, RW, MEMORY | MAP_FIXED_NOREPLACE, -1, 0);
  SHOW(fixed), *(char *)0x900000001 = 7, SHOW(fixed[1]), munmap(fixed, PAGE);
}

static void reservations(void) {
  const size_t size = 200L << 30;
  char *kept = strdup("kept"), **small = mmap(0, PAGE, RW, MEMORY, -1, 0);
  *small = kept;
  char *p = mmap(0, size, PROT_NONE, MEMORY, -1, 0), *q = mmap(0, size, RW, MEMORY | MAP_NORESERVE, -1, 0);
  long sum = 0;
  for (size_t at = 0; at < size; at += size / 16) {
    mprotect(p + at, 2 * PAGE, RW);
    memset(p + at + PAGE - 2, 1, 4);
    q[at] = 2;
    mprotect(p + at, PAGE, PROT_READ);
    sum += p[at + PAGE - 1] + p[at + PAGE] + q[at] + q[at + 5 * PAGE];
  }
  SHOW(sum), puts(*small);
  mmap(p, size, PROT_NONE, MEMORY | MAP_FIXED, -1, 0), mprotect(p, PAGE, PROT_READ), SHOW(p[PAGE - 1]);
  SHOW(munmap(p, size)), SHOW(munmap(q, size)), free(*small), munmap(small, PAGE);

  char *block = aligned_alloc(PAGE, 2 * PAGE);
  block[0] = 5, SHOW(mprotect(block, PAGE, PROT_READ)), block[PAGE] = block[0];
  SHOW(mprotect(block, PAGE, RW)), SHOW(block[0] += block[PAGE]), free(block);
}

static void moves(void) {
  int target = 6;
  int **p = mmap(0, 3 * PAGE, RW, MEMORY, -1, 0);
  *p = &target;
  SHOW(mremap(p, 3 * PAGE, PAGE, 0) == p), SHOW(mremap(p, PAGE, 2 * PAGE, 0) == p), SHOW(p[PAGE / 8]);
  FAILS(mremap(p, PAGE, 2 * PAGE, 0)), FAILS(mremap(p, PAGE, 0, 0)), FAILS(mremap(p, 0, PAGE, MREMAP_MAYMOVE));
  FAILS(mremap(p + PAGE / 4, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
  p = mremap(p, 2 * PAGE, 100 * PAGE, MREMAP_MAYMOVE);
  SHOW(**p), SHOW(p[99 * PAGE / 8]);
  char *room = mmap(0, 4 * PAGE, PROT_NONE, MEMORY, -1, 0);
  p = mremap(p, 100 * PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, room + PAGE);
  SHOW((char *)p - room), SHOW(**p), munmap(room, 4 * PAGE);
}

static void files(void) {
  int file = open("mapped", O_RDWR | O_CREAT, 0600), reader = open("mapped", O_RDONLY);
  write(file, "abc", 3);
  char *a = mmap(0, 2 * PAGE, RW, MAP_SHARED, file, 0), *own = mmap(0, PAGE, RW, MAP_PRIVATE, reader, 0);
  a[0] = 'A', SHOW(byte_of(reader, 0)), SHOW(own[0]), SHOW(a[3]);
  char *b = mmap(0, 2 * PAGE, PROT_READ, MAP_SHARED, reader, 0);
  a[1] = 'B', puts(b), pwrite(file, "C", 1, 2), puts(a), puts(b), puts(own);
  own[0] = 'x', a[1] = 'y', pwrite(file, "z", 1, 2), puts(own), puts(b);
  madvise(own, 1, MADV_DONTNEED), puts(own);
  FAILS(mmap(0, 1, RW, MAP_SHARED, reader, 0)), SHOW(mprotect(b, 1, RW)), SHOW(madvise(b, 1, MADV_FREE));
  pwrite(file, "far", 3, PAGE), puts(b + PAGE), strcpy(a + PAGE, "FAR"), puts(b + PAGE);
  ftruncate(file, 2), ftruncate(file, 3 * PAGE), puts(b), SHOW(b[PAGE]);
  munmap(b, 2 * PAGE), munmap(own, PAGE);
  pwrite(file, "end", 3, 2 * PAGE), a[5] = 5, close(file);
  a = mremap(a, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE);
  puts(a + 2 * PAGE), a[6] = 6, munmap(a, 3 * PAGE), SHOW(byte_of(reader, 5)), SHOW(byte_of(reader, 6));
  close(reader), unlink("mapped");
}

static void shared_memory(void) {
  char name[40];
  sprintf(name, "/llvet-mappings-%d", getpid());
  int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
  SHOW(shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600)), SHOW(shm_unlink(name)), SHOW(shm_unlink(name));
  SHOW(shm_open("/a/b", O_RDWR, 0)), SHOW(fcntl(file, F_GETFD));
  /* A ring, whose second half is its first again. */
  ftruncate(file, PAGE);
  char *ring = mmap(0, 2 * PAGE, PROT_NONE, MEMORY, -1, 0);
  for (int half = 0; half < 2; half++) mmap(ring + half * PAGE, PAGE, RW, MAP_SHARED | MAP_FIXED, file, 0);
  strcpy(ring + PAGE - 3, "around"), puts(ring), munmap(ring, 2 * PAGE), close(file);

  volatile char *first = mmap(0, PAGE, RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  first[0] = 1;
  volatile char *second = mremap((void *)first, 0, PAGE, MREMAP_MAYMOVE);
  second[1] = 2, SHOW(first[1]), SHOW(second[0]);

  struct shmid_ds status;
  int segment = shmget(IPC_PRIVATE, 5000, 0600);
  char *one = shmat(segment, 0, 0), *other = shmat(segment, 0, SHM_RDONLY);
  SHOW(shmctl(segment, IPC_RMID, 0)), strcpy(one + 4990, "segment"), puts(other + 4990), SHOW(shmdt(one)), SHOW(shmdt(one));
  shmctl(segment, IPC_STAT, &status), SHOW(status.shm_segsz), SHOW(status.shm_nattch), SHOW(status.shm_perm.mode);
  SHOW(status.shm_cpid == getpid()), shmdt(other), SHOW(shmctl(segment, IPC_STAT, &status)), SHOW(shmget(IPC_PRIVATE, 0, 0600));
}

static void program_break(void) {
  char *start = sbrk(0);
  char *p = sbrk(3 * PAGE);
  memset(p, 1, 3 * PAGE);
  long moved = (char *)sbrk(-2 * PAGE) - start, again = brk(start + 3 * PAGE), first = p[0], last = p[3 * PAGE - 1];
  brk(start);
  SHOW(p == start), SHOW(moved), SHOW(again), SHOW(first), SHOW(last), SHOW(sbrk(1L << 46));
}

int main(void) { holes(), reservations(), moves(), files(), shared_memory(), program_break(); }
