// Obstacks, vectors of strings, suboptions, error messages, the log and dynamic symbols.
#define _GNU_SOURCE
#include <argz.h>
#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <execinfo.h>
#include <obstack.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

static void *obstack_chunk_alloc(long size) { return printf("take %ld\n", size), malloc(size); }
static void obstack_chunk_free(void *chunk) { puts("give back"), free(chunk); }
static void *take_for(void *name, long size) { return printf("%s takes %ld\n", (char *)name, size), malloc(size); }
static void free_for(void *name, void *chunk) { puts(name), free(chunk); }

// `obstack_grow` and its kin compute a pointer past the chunk before they test for room, so room is made first.
static void obstacks(void) {
    struct obstack stack;
    obstack_init(&stack);
    for (int i = 0; i < 6000; i++) obstack_make_room(&stack, 1), obstack_1grow_fast(&stack, 'a' + i % 26);
    char *first = obstack_copy0(&stack, "end", 3), *empty = obstack_alloc(&stack, 0);
    obstack_blank(&stack, 9000);
    printf("%zu %d %d\n", strlen(first), obstack_memory_used(&stack), obstack_object_size(&stack));
    obstack_free(&stack, empty);
    obstack_printf(&stack, "%d-%s", 42, "x");
    puts(obstack_copy0(&stack, "", 0));
    obstack_free(&stack, NULL);
    obstack_specify_allocation_with_arg(&stack, 64, 8, take_for, free_for, "own");
    for (int i = 0; i < 9; i++) obstack_alloc(&stack, 21);
    obstack_free(&stack, NULL);
}

static void show_vector(char *vector, size_t length) {
    printf("%zu %zu", length, argz_count(vector, length));
    for (char *entry = NULL; (entry = argz_next(vector, length, entry));) printf(" [%s]", entry);
    puts("");
}

static void vectors(void) {
    char *vector, *entries[16];
    size_t length;
    const char *const texts[] = {"", ":", "a::b", ":a:", "one"};
    for (int i = 0; i < 5; i++) {
        argz_create_sep(texts[i], ':', &vector, &length);
        argz_add_sep(&vector, &length, texts[i], ':');
        show_vector(vector, length);
        free(vector);
    }
    argz_create((char *[]){"x", "", "yy", NULL}, &vector, &length);
    argz_add(&vector, &length, "z");
    argz_insert(&vector, &length, vector + 4, "new");
    argz_append(&vector, &length, "p\0q", 4);
    argz_delete(&vector, &length, vector);
    show_vector(vector, length);
    argz_extract(vector, length, entries);
    printf("%s %d\n", entries[2], !entries[6]);
    argz_stringify(vector, length, '+');
    puts(vector);
    argz_delete(&vector, &length, vector);
    printf("%d %zu\n", !vector, length);

    char list[] = "ro,size=12,,r,other=1", *rest = list, *value;
    while (*rest) {
        int index = getsubopt(&rest, (char *[]){"size", "ro", NULL}, &value);
        printf("%d %s\n", index, value ? value : "none");
    }
}

static void print_name(void) { fputs("<name>", stderr); }

static void messages(void) {
    program_invocation_name = "long/name";
    program_invocation_short_name = "name";
    error(0, ENOENT, "first %d", 1);
    error_at_line(0, 0, "file", 3, "second");
    error_at_line(0, EPERM, NULL, 3, "third");
    error_one_per_line = 1;
    error_print_progname = print_name;
    for (int i = 0; i < 4; i++) error_at_line(0, 0, "file", 1 + i / 2, "round %d", i);
    printf("%u\n", error_message_count);
    fflush(stdout);
    setlogmask(LOG_UPTO(LOG_INFO));
    openlog("tag", LOG_PERROR, LOG_USER);
    syslog(LOG_DEBUG, "masked");
    printf("%d\n", setlogmask(0));
    closelog();
}

static void symbols(void) {
    printf("%d\n", !dlerror());
    void *maths = dlopen("libm.so.6", RTLD_NOW), *self = dlopen(NULL, RTLD_LAZY);
    double (*cosine)(double) = dlsym(maths, "cos");
    size_t (*length)(const char *) = dlsym(RTLD_NEXT, "strlen");
    printf("%g %zu %d %d\n", cosine(0), length("four"), dlsym(self, "puts") == puts, *(int *)dlsym(self, "optind"));
    printf("%d ", !dlsym(RTLD_DEFAULT, "absent"));
    puts(strchr(dlerror(), ':'));
    printf("%d %d ", !dlerror(), !dlopen("./absent.so", RTLD_NOW));
    puts(dlerror());
    dlopen("libm.so.6", 0);
    puts(dlerror());
    printf("%d %d\n", dlclose(maths), dlclose(self));
}

static void odds_and_ends(void) {
    for (int number = -1; number < 136; number++) printf("%s ", strerrorname_np(number) ?: "none");
    void *frames[] = {(void *)0x12, (void *)0x345};
    char **lines = backtrace_symbols(frames, 2);
    printf("%s %s\n", lines[0], lines[1]);
    free(lines);
    fflush(stdout);
    backtrace_symbols_fd(frames, 2, 1);
    srand48(5);
    unsigned short *old = seed48((unsigned short[]){1, 2, 3});
    printf("%d %d %ld ", old[0], old[1], lrand48());
    lcong48((unsigned short[]){1, 2, 3, 4, 5, 6, 7});
    printf("%ld ", lrand48());
    printf("%ld\n", nrand48((unsigned short[]){9, 8, 7}));
    struct element { struct element *next, *previous; } a, b, c;
    insque(&a, NULL), insque(&c, &a), insque(&b, &a), remque(&c);
    printf("%d %d %d %d\n", !a.previous, a.next == &b, b.previous == &a, !b.next);
}

int main(void) {
    dup2(1, 2);
    obstacks();
    vectors();
    messages();
    symbols();
    odds_and_ends();
    cpu_set_t *set = CPU_ALLOC(100);
    CPU_ZERO_S(CPU_ALLOC_SIZE(100), set);
    CPU_SET_S(99, CPU_ALLOC_SIZE(100), set);
    printf("%d %d\n", CPU_COUNT_S(CPU_ALLOC_SIZE(100), set), sched_get_priority_max(SCHED_FIFO));
    CPU_FREE(set);
    // A stream that cannot be written does not keep `error` from exiting.
    fflush(stdout);
    close(2);
    error(7, 0, "unseen");
}
