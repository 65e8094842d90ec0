/* Replaces the process with llvet before any other code of the executable or of its libraries runs:
 *
 *     llvet launch EXECUTABLE LIBRARY... -- ARGV0 ARG...
 *
 * Executables outlive the llvet that linked them, so that command keeps its form. This calls no function of the C library,
 * which the program may have replaced or left out. The macro LLVET_PATH lists the bytes of llvet's path.
 */

#if !defined(__x86_64__) || !defined(__linux__)
#error "llvet links executables only for x86-64 Linux"
#endif

enum { WRITE = 1, EXECVE = 59, READLINK = 89, EXIT_GROUP = 231 };
enum { DT_DEBUG = 21, PATH_MAX = 4096, STATUS_MISSING_TOOL = 2 };

/* The leading fields of what <link.h> declares. */
struct link_map {
  long base;
  const char *name;
  void *dynamic;
  struct link_map *next;
};
struct r_debug {
  int version;
  struct link_map *images;
};
struct dynamic_entry {
  long tag;
  struct r_debug *value;
};
extern struct dynamic_entry _DYNAMIC[] __attribute__((weak, visibility("hidden")));

__attribute__((section(".llvet.start"), used)) static const char llvet[] = {LLVET_PATH};

static long system_call(long number, long first, const void *second, long third) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
  return number;
}

static void say(const char *text) {
  long size = 0;
  while (text[size]) size++;
  system_call(WRITE, 2, text, size);
}

/* What the loader has mapped after the executable, in the order in which it searches them. */
static struct link_map *libraries(void) {
  for (struct dynamic_entry *entry = _DYNAMIC; entry && entry->tag; entry++)
    if (entry->tag == DT_DEBUG && entry->value && entry->value->images) return entry->value->images->next;
  return 0;
}

__attribute__((used)) static void launch(int argc, char **argv, char **environment) {
  char executable[PATH_MAX];
  long size = system_call(READLINK, (long)"/proc/self/exe", executable, PATH_MAX - 1);
  if (size < 0) {
    say("error[io]: this program runs under llvet, and needs /proc to find its own file\n");
    system_call(EXIT_GROUP, STATUS_MISSING_TOOL, 0, 0);
  }
  executable[size] = 0;

  long count = 0;
  for (struct link_map *library = libraries(); library; library = library->next) count++;
  const char *words[count + argc + 5], **next = words;
  *next++ = llvet;
  *next++ = "launch";
  *next++ = executable;
  for (struct link_map *library = libraries(); library; library = library->next) *next++ = library->name;
  *next++ = "--";
  for (int index = 0; index <= argc; index++) *next++ = argv[index];
  system_call(EXECVE, (long)llvet, words, (long)environment);

  say("error[missing-tool]: ");
  say(executable);
  say(" runs under llvet, but cannot start ");
  say(llvet);
  say("\n  = help: if llvet has moved, link this program again, or give it to `llvet run`\n");
  system_call(EXIT_GROUP, STATUS_MISSING_TOOL, 0, 0);
}

__attribute__((section(".preinit_array"), used)) static void (*before_all)(int, char **, char **) = launch;

/* The entry point of an executable without the C library's start files, where nothing need run that array. */
__asm__(".pushsection .text\n"
        ".globl __llvet_entry\n"
        ".hidden __llvet_entry\n"
        "__llvet_entry:\n"
        "  mov (%rsp), %edi\n"
        "  lea 8(%rsp), %rsi\n"
        "  lea 16(%rsp,%rdi,8), %rdx\n"
        "  call launch\n"
        ".popsection\n");

/* libFuzzer would bring `main`, and so take the harness from an archive. */
#ifdef LLVET_FUZZER
int LLVMFuzzerTestOneInput(const unsigned char *, unsigned long);
__attribute__((weak)) int main(void) { return LLVMFuzzerTestOneInput(0, 0); }
#endif
