// Accounts, limits, walks of folders and logins. Only what holds for any user on any machine is printed.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <grp.h>
#include <mntent.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <utmpx.h>

#define TRY(call) do { errno = 0; long result = (long)(call); printf("%s: %ld %d\n", #call, result, result < 0 ? errno : 0); } while (0)

static void accounts(void) {
    struct passwd record, *found;
    struct group group, *found_group;
    char buffer[1024];
    printf("%s %s %d\n", getpwuid(0)->pw_name, getgrgid(0)->gr_name, getpwnam("root")->pw_uid);
    TRY(getpwuid_r(0, &record, buffer, 4, &found) + !found);
    TRY(getpwuid_r(0, &record, buffer, sizeof buffer, &found) + (found == &record));
    puts(record.pw_dir);
    TRY(getpwnam_r("no one", &record, buffer, sizeof buffer, &found) + !found);
    TRY(getgrnam_r("root", &group, buffer + 1, sizeof buffer - 1, &found_group) + group.gr_gid);
    printf("%d %d\n", !group.gr_mem[0], !getgrnam("no one"));
    for (int round = 0; round < 2; round++) setpwent(), puts(getpwent()->pw_name);
    endpwent();
    uid_t real, effective, saved;
    getresuid(&real, &effective, &saved);
    TRY(real == getuid() && effective == geteuid());
    TRY(setuid(getuid()));
    TRY(setregid(-1, getgid()));
    TRY(setgid(-1));
    TRY(getgroups(-1, NULL));
}

static void limits(void) {
    const int names[] = {_SC_CLK_TCK, _SC_NGROUPS_MAX, _SC_STREAM_MAX, _SC_TZNAME_MAX, _SC_VERSION, _SC_FSYNC, _SC_LINE_MAX,
        _SC_RE_DUP_MAX, _SC_IOV_MAX, _SC_GETGR_R_SIZE_MAX, _SC_LOGIN_NAME_MAX, _SC_TTY_NAME_MAX, _SC_THREADS, _SC_ATEXIT_MAX,
        _SC_MONOTONIC_CLOCK, _SC_SYMLOOP_MAX, _SC_SPAWN, _SC_XOPEN_VERSION, _SC_THREAD_KEYS_MAX, -1, 9999};
    for (int i = 0; i < sizeof names / sizeof *names; i++) TRY(sysconf(names[i]));
    for (int name = _PC_MAX_CANON; name <= _PC_SYNC_IO; name++) TRY(pathconf(".", name));
    TRY(pathconf("absent", _PC_NAME_MAX));
    TRY(pathconf("absent", _PC_PATH_MAX));
    TRY(fpathconf(-1, _PC_PIPE_BUF));
    TRY(pathconf(".", 99));
    char path[8];
    TRY(confstr(_CS_PATH, path, sizeof path));
    printf("%s %s %lu %lu\n", path, ctermid(NULL), getauxval(AT_CLKTCK), getauxval(AT_SECURE));
    int ends[2];
    struct statfs kind;
    struct statvfs sizes;
    pipe(ends);
    TRY(fstatfs(ends[0], &kind) + kind.f_type);
    TRY(statvfs(".", &sizes) + sizes.f_namemax + (sizes.f_bfree <= sizes.f_blocks));
    TRY(statfs("absent", &kind));
}

/// The order of a folder's names is free, so the visits are sorted.
static char visits[32][64];
static int visit_count, action;

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
    sprintf(visits[visit_count++], "%s %d %d %d %o %d", path, kind, place->base, place->level, status->st_mode >> 12,
        access(path + place->base, F_OK));
    return strcmp(path + place->base, "inner") ? 0 : action;
}

static int visit_plainly(const char *path, const struct stat *status, int kind) {
    return sprintf(visits[visit_count++], "%s %d", path, kind), 0;
}

static void show_visits(int result) {
    qsort(visits, visit_count, sizeof *visits, (void *)strcmp);
    for (int i = 0; i < visit_count; i++) puts(visits[i]);
    printf("= %d\n", result);
    visit_count = 0;
}

static int erase(const char *path, const struct stat *status, int kind, struct FTW *place) { return remove(path); }

static int backwards(const FTSENT **a, const FTSENT **b) { return strcmp((*b)->fts_name, (*a)->fts_name); }

static void hierarchy(int options, const char *skipped) {
    FTS *walk = fts_open((char *[]){"absent", "top", NULL}, options, backwards);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        printf("%s %s %s %d %d %d %d %d %d\n", entry->fts_path, entry->fts_accpath, entry->fts_name, entry->fts_info,
            entry->fts_level, entry->fts_parent->fts_level, entry->fts_pathlen, entry->fts_errno, access(entry->fts_accpath, F_OK));
        if (entry->fts_info == FTS_DC) puts(entry->fts_cycle->fts_name);
        if (entry->fts_info == FTS_F) printf("%d\n", S_ISREG(entry->fts_statp->st_mode));
        if (!strcmp(entry->fts_name, skipped)) fts_set(walk, entry, FTS_SKIP);
    }
    printf("%d\n", errno);
    TRY(fts_close(walk) + access("top", F_OK));
}

static int alike(const FTSENT **a, const FTSENT **b) { return 0; }

static void roots(int (*compare)(const FTSENT **, const FTSENT **)) {
    FTS *walk = fts_open((char *[]){"top/inner/file", "top/inner/", "./top/dangling", "other", NULL}, FTS_PHYSICAL, compare);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        printf("%s %s %d\n", entry->fts_path, entry->fts_name, entry->fts_namelen);
        fts_set(walk, entry, entry->fts_info == FTS_D ? FTS_SKIP : 0);
    }
    fts_close(walk);
}

static void walks(void) {
    mkdir("top", 0777);
    mkdir("top/inner", 0777);
    close(creat("top/inner/file", 0666));
    symlink("absent", "top/dangling");
    symlink("..", "top/inner/up");
    show_visits(nftw("top/", visit, 4, 0));
    show_visits(nftw("./top", visit, 4, FTW_PHYS | FTW_DEPTH));
    show_visits(nftw("top/dangling", visit, 4, 0));
    show_visits(nftw("absent", visit, 4, 0));
    show_visits(nftw("top/inner", visit, 4, FTW_PHYS | FTW_CHDIR));
    show_visits(nftw("top", visit, 4, FTW_CHDIR | FTW_DEPTH));
    hierarchy(FTS_PHYSICAL | FTS_NOSTAT, "");
    show_visits(ftw("top", visit_plainly, 4));
    hierarchy(FTS_PHYSICAL, "");
    hierarchy(FTS_LOGICAL | FTS_SEEDOT, "");
    hierarchy(FTS_PHYSICAL | FTS_NOCHDIR, "inner");
    roots(backwards);
    roots(alike);
    roots(NULL);
    action = FTW_SKIP_SUBTREE;
    show_visits(nftw("top", visit, 4, FTW_PHYS | FTW_ACTIONRETVAL));
    show_visits(nftw("top/inner", visit, 4, FTW_PHYS));
    char *whole = canonicalize_file_name("top/inner/up"), *here = get_current_dir_name();
    puts(whole + strlen(here));
    free(whole);
    free(here);
    TRY(nftw("top", erase, 4, FTW_PHYS | FTW_DEPTH));
    TRY(access("top", F_OK));
}

static void mounts(void) {
    FILE *table = fopen("table", "w");
    fputs("# comment\n\n  /dev/a\t/my\\040disk ext4 rw,size=3,ro 1 2 \nb /b autofs ignore\nc /c\nd /d e f 7 x\nlast / t o", table);
    fclose(table);
    table = setmntent("table", "r");
    for (struct mntent *entry; (entry = getmntent(table));) {
        printf("[%s][%s][%s][%s] %d %d ", entry->mnt_fsname, entry->mnt_dir, entry->mnt_type, entry->mnt_opts, entry->mnt_freq,
            entry->mnt_passno);
        printf("%s %s\n", hasmntopt(entry, "size") ?: "-", hasmntopt(entry, "r") ?: "-");
    }
    TRY(endmntent(table) + unlink("table"));
    TRY(setmntent("absent", "r") ? 0 : -1);
}

#ifdef __x86_64__
int __xstat(int, const char *, struct stat *);

static void old_status(void) {
    struct stat status;
    TRY(__xstat(1, ".", &status) + S_ISDIR(status.st_mode));
    TRY(__xstat(7, ".", &status));
}

static void logins(void) {
    struct utmpx records[] = {{BOOT_TIME}, {USER_PROCESS, 7, "tty1", "1", "ann"}, {DEAD_PROCESS, 8, "tty2", "2", "bob"}};
    int file = creat("logins", 0666);
    write(file, records, sizeof records);
    close(file);
    utmpxname("logins");
    for (struct utmpx *record; (record = getutxent());) printf("%d %s\n", record->ut_type, record->ut_user);
    setutxent();
    puts(getutxline(&records[1])->ut_user);
    puts(getutxid(&records[2])->ut_user);
    TRY(getutxid(&records[0]) ? 0 : -1);
    endutxent();
    unlink("logins");
}
#endif

int main(void) {
    accounts();
    limits();
    walks();
    mounts();
#ifdef __x86_64__
    old_status();
    logins();
#endif
}
