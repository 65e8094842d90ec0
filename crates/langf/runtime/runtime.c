/* LangF's native runtime, for x86-64 Linux: the runtime functions, and a copying collector that finds its roots
 * through LLVM's stack maps. It is C so that the `cc` which links a program can build it too.
 *
 * A value is one word. The integer n is 2n+1. A heap object is 8-aligned and follows a header: its size in words,
 * shifted left by two, with the low bits 01 for a tuple and 11 for a string. An even header is a forwarding address.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef uintptr_t word;

enum { TUPLE = 1, STRING = 3, UNIT = 1 };
#define MIB ((size_t)1 << 20)

static word tag(intptr_t number) { return (word)number << 1 | 1; }
static intptr_t untag(word value) { return (intptr_t)value >> 1; }
static size_t length_of(word string) { return (size_t)untag(*(word *)string); }
static char *bytes_of(word string) { return (char *)string + sizeof(word); }

/* Output. It is not stdio's, since the handler of a stack overflow must be able to flush it. */

static char output[1 << 16];
static size_t buffered;
static int is_terminal;

static int write_all(int descriptor, const char *bytes, size_t count) {
  while (count > 0) {
    ssize_t written = write(descriptor, bytes, count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return 0;
    bytes += written;
    count -= (size_t)written;
  }
  return 1;
}

static int flush(void) {
  size_t count = buffered;
  buffered = 0;
  return write_all(STDOUT_FILENO, output, count);
}

static _Noreturn void fail_with(const char *message, size_t length) {
  flush();
  write_all(STDERR_FILENO, "failure: ", 9);
  write_all(STDERR_FILENO, message, length);
  write_all(STDERR_FILENO, "\n", 1);
  _exit(1);
}

static _Noreturn void fail(const char *message) { fail_with(message, strlen(message)); }

static void require_written(int succeeded) {
  if (!succeeded) fail("cannot write the output");
}

/* A whole number from the environment, or `otherwise` if the variable is unset or empty. */
static size_t setting(const char *name, size_t least, size_t otherwise) {
  static char complaint[96];
  const char *text = getenv(name);
  if (!text || !*text) return otherwise;
  char *end;
  unsigned long long number = strtoull(text, &end, 10);
  if (*text >= '0' && *text <= '9' && !*end && number >= least && number <= UINT32_MAX) return number;
  snprintf(complaint, sizeof complaint, "%s must be a whole number from %zu to %u", name, least, UINT32_MAX);
  fail(complaint);
}

/* Stack maps, version 3 (LLVM's "Stack maps and patch points"). */

struct map_header { uint8_t version, reserved[3]; uint32_t functions, constants, records; };
struct map_function { uint64_t address, stack_size, records; };
struct map_record { uint64_t id; uint32_t offset; uint16_t flags, locations; };
struct map_location { uint8_t kind, reserved; uint16_t size, dwarf_register, reserved_too; int32_t offset; };
enum { INDIRECT = 3, CONSTANT = 4, CONSTANT_INDEX = 5, RSP = 7, LEADING_LOCATIONS = 3 };

extern const struct map_header __LLVM_StackMaps;

/* A call that may collect. Its roots come as pairs of base and derived pointer, which in LangF are the same. */
struct site { word return_address; size_t stack_size; const struct map_location *roots, *end; };

/* Open addressing, by return address. */
static struct site *sites;
static size_t site_mask;

/* The entry for a return address, or the empty one where it would go. */
static struct site *site_at(word return_address) {
  size_t index = return_address * 0x9E3779B97F4A7C15u >> 32;
  while (sites[index &= site_mask].return_address && sites[index].return_address != return_address) index++;
  return &sites[index];
}

static const char *aligned(const void *address) { return (const char *)(((word)address + 7) & ~(word)7); }

static void read_stack_maps(void) {
  const struct map_header *header = &__LLVM_StackMaps;
  /* Hides from the compiler that the tables lie past the end of the header. */
  __asm__("" : "+r"(header));
  if (header->version != 3) fail("this runtime reads only version 3 of LLVM's stack maps");
  while (site_mask < 2 * (size_t)header->records) site_mask = 2 * site_mask + 1;
  if (!(sites = calloc(site_mask + 1, sizeof *sites))) fail("out of memory");

  const struct map_function *functions = (const void *)(header + 1);
  const char *next = (const char *)(functions + header->functions) + 8 * (size_t)header->constants;
  for (const struct map_function *function = functions; function < functions + header->functions; function++) {
    for (uint64_t index = 0; index < function->records; index++) {
      const struct map_record *record = (const void *)next;
      const struct map_location *first = (const void *)(record + 1), *end = first + record->locations;
      if (record->locations < LEADING_LOCATIONS) fail("a call has more live values than a stack map can list");
      for (const struct map_location *root = first + LEADING_LOCATIONS; root < end; root++) {
        int is_on_stack = root->kind == INDIRECT && root->dwarf_register == RSP;
        if (!is_on_stack && root->kind != CONSTANT && root->kind != CONSTANT_INDEX)
          fail("a root is not in a stack slot: compile without frame pointers or roots in registers");
      }
      word return_address = function->address + record->offset;
      *site_at(return_address) = (struct site){return_address, function->stack_size, first + LEADING_LOCATIONS, end};
      const uint16_t *live_outs = (const void *)aligned(end);
      next = aligned(live_outs + 2 + 2 * (size_t)live_outs[1]);
    }
  }
}

/* The heap: two spaces, each reserved at its greatest size, of which only the part below `limit` is used. */

static word *space, *spare, *top, *limit;
static size_t most_words;
static const size_t LEAST_WORDS = MIB / sizeof(word);
static size_t stress, until_stress;

/* Half of the memory that the machine, or the process's control group, has. */
static size_t default_heap_mib(void) {
  unsigned long long bytes = (unsigned long long)sysconf(_SC_PHYS_PAGES) * (unsigned long long)sysconf(_SC_PAGESIZE);
  unsigned long long allowed;
  FILE *group = fopen("/sys/fs/cgroup/memory.max", "r");
  if (group && fscanf(group, "%llu", &allowed) == 1 && allowed < bytes) bytes = allowed;
  if (group) fclose(group);
  return bytes / 2 / MIB;
}

static void *reserve(size_t bytes) {
  void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

static void make_heap(void) {
  /* Under a limit on address space, it takes what it can get. */
  size_t bytes = setting("LANGF_HEAP_MB", 2, default_heap_mib()) / 2 * MIB;
  while (bytes >= MIB && !(space = reserve(2 * bytes))) bytes = bytes / MIB / 2 * MIB;
  if (!space) fail("out of heap: there is no room for one");
  most_words = bytes / sizeof(word);
  spare = space + most_words;
  top = space;
  limit = space + LEAST_WORDS;
  until_stress = stress = setting("LANGF_GC_STRESS", 0, 0);
}

/* Copies what a root or a field points to. Odd words are integers, and literals, labels and slots that have been
 * visited already point outside the old space. */
static void forward(word *slot) {
  word value = *slot;
  if (value & 1 || value - (word)spare >= most_words * sizeof(word)) return;
  word *header = (word *)value - 1;
  if (*header & 1) {
    size_t words = 1 + (*header >> 2);
    memcpy(top, header, words * sizeof(word));
    *header = (word)(top + 1);
    top += words;
  }
  *slot = *header;
}

/* What a runtime function knows of the roots: where its own return address is, and the arguments it still needs. */
struct roots { word *return_slot; word *arguments; size_t count; };

/* Only for the body of a function that LangF calls. */
#define ROOTS(arguments, count) ((struct roots){(word *)__builtin_frame_address(0) + 1, arguments, count})

/* Forwards the roots of each LangF frame, and gives the words that those frames take. */
static size_t forward_stack(word *return_slot) {
  word *slot = return_slot;
  for (const struct site *site; (site = site_at(*slot))->return_address;) {
    char *frame = (char *)(slot + 1);
    for (const struct map_location *root = site->roots; root < site->end; root++)
      if (root->kind == INDIRECT) forward((word *)(frame + root->offset));
    slot = (word *)(frame + site->stack_size);
  }
  return (size_t)(slot - return_slot);
}

/* Sets the size of the spaces to two and a half times what the next collection will have to trace, if that is over
 * half of them or under an eighth. */
static void resize(size_t traced) {
  size_t size = (size_t)(limit - space);
  if (traced <= size / 2 && traced >= size / 8) return;
  size_t wanted = (traced / 2 * 5 / LEAST_WORDS + 1) * LEAST_WORDS;
  if (wanted > most_words) wanted = most_words;
  if (wanted < size) {
    madvise(space + wanted, (size - wanted) * sizeof(word), MADV_DONTNEED);
    madvise(spare + wanted, (size - wanted) * sizeof(word), MADV_DONTNEED);
  }
  limit = space + wanted;
}

/* Cheney's algorithm. Afterwards `needed` words are free. */
static __attribute__((noinline)) void collect(size_t needed, struct roots roots) {
  word *old = space, *old_top = top;
  limit = spare + (limit - space);
  top = space = spare;
  spare = old;
  for (size_t index = 0; index < roots.count; index++) forward(&roots.arguments[index]);
  size_t stack_words = forward_stack(roots.return_slot);
  for (word *header = space; header < top; header += 1 + (*header >> 2))
    if ((*header & 3) == TUPLE)
      for (size_t field = 1; field <= *header >> 2; field++) forward(header + field);

  /* Under stress, a pointer that was missed must not go on working. */
  if (stress) memset(old, 0xA8, (size_t)(old_top - old) * sizeof(word));
  until_stress = stress;
  size_t live = (size_t)(top - space) + needed;
  /* With less room than this, the program would do little but collect. */
  if (live > most_words - most_words / 16) fail("out of heap; LANGF_HEAP_MB raises the limit");
  resize(live + stack_words);
}

static inline word allocate(size_t words, word kind, struct roots roots) {
  if (words >= (size_t)(limit - top) || (stress && --until_stress == 0)) collect(1 + words, roots);
  word *header = top;
  *header = words << 2 | kind;
  top += 1 + words;
  return (word)(header + 1);
}

/* A string whose bytes are the caller's to fill. */
static word allocate_string(size_t length, struct roots roots) {
  word string = allocate(1 + (length + 7) / 8, STRING, roots);
  *(word *)string = tag((intptr_t)length);
  return string;
}

static word copy_string(const char *bytes, size_t length, struct roots roots) {
  word string = allocate_string(length, roots);
  memcpy(bytes_of(string), bytes, length);
  return string;
}

/* The functions that LangF calls. */

static int argument_count;
static char **argument_values;

word _langf_alloc(uint32_t words) { return allocate(words, TUPLE, ROOTS(NULL, 0)); }

word _langf_concat(word first, word second) {
  word parts[2] = {first, second};
  size_t split = length_of(first), rest = length_of(second);
  word string = allocate_string(split + rest, ROOTS(parts, 2));
  memcpy(bytes_of(string), bytes_of(parts[0]), split);
  memcpy(bytes_of(string) + split, bytes_of(parts[1]), rest);
  return string;
}

word _langf_intToString(word number) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%lld", (long long)untag(number));
  return copy_string(digits, (size_t)length, ROOTS(NULL, 0));
}

word _langf_chr(word number) {
  char byte = (char)untag(number);
  return copy_string(&byte, 1, ROOTS(NULL, 0));
}

word _langf_arguments(void) {
  word cell[2] = {UNIT, UNIT};
  for (int index = argument_count - 1; index > 0; index--) {
    cell[0] = copy_string(argument_values[index], strlen(argument_values[index]), ROOTS(cell, 2));
    word list = allocate(2, TUPLE, ROOTS(cell, 2));
    memcpy((word *)list, cell, sizeof cell);
    cell[1] = list;
  }
  return cell[1];
}

word _langf_print(word string) {
  size_t length = length_of(string);
  if (length > sizeof output - buffered) require_written(flush());
  if (length > sizeof output) {
    require_written(write_all(STDOUT_FILENO, bytes_of(string), length));
  } else {
    memcpy(output + buffered, bytes_of(string), length);
    buffered += length;
  }
  if (is_terminal && memchr(bytes_of(string), '\n', length)) require_written(flush());
  return UNIT;
}

word _langf_exit(word status) {
  require_written(flush());
  _exit((int)(untag(status) & 0xFF));
}

word _langf_fail(word message) { fail_with(bytes_of(message), length_of(message)); }

/* Start-up. The program runs in a thread, whose stack is large and has a guard below it. */

static char *guard;
static const size_t GUARD_BYTES = 4 * MIB;
static void (*program)(void);

static void on_fault(int number, siginfo_t *fault, void *context) {
  (void)context;
  if ((word)fault->si_addr - (word)guard < GUARD_BYTES) fail("out of stack; LANGF_STACK_MB raises the limit");
  flush();
  raise(number);
}

static void *run(void *unused) {
  static char handler_stack[1 << 16];
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGSEGV, &action, NULL);
  program();
  return unused;
}

int _langf_start(int count, char **values, void (*entry)(void)) {
  argument_count = count;
  argument_values = values;
  program = entry;
  is_terminal = isatty(STDOUT_FILENO);
  read_stack_maps();

  size_t stack_bytes = setting("LANGF_STACK_MB", 1, 256) * MIB;
  pthread_attr_t attributes;
  pthread_t thread;
  if (!(guard = reserve(GUARD_BYTES + stack_bytes)) || mprotect(guard, GUARD_BYTES, PROT_NONE))
    fail("out of stack: there is no room for one; LANGF_STACK_MB lowers its size");
  make_heap();
  if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, guard + GUARD_BYTES, stack_bytes) ||
      pthread_create(&thread, &attributes, run, NULL) || pthread_join(thread, NULL))
    fail("cannot start the program's thread");
  require_written(flush());
  return 0;
}
