// Locale objects, messages, and multibyte text at its edges.
#define _GNU_SOURCE
#include <errno.h>
#include <langinfo.h>
#include <libintl.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

static void show(const char *text) { printf("[%s]\n", text ? text : "null"); }

static void *other_thread(void *unused) { return (void *)MB_CUR_MAX; }

static void objects(void) {
    show(setlocale(LC_CTYPE, "C.utf8"));
    char *mixed = strdup(setlocale(LC_ALL, NULL));
    show(mixed);
    show(setlocale(LC_ALL, "POSIX"));
    show(setlocale(LC_ALL, mixed));
    free(mixed);
    show(setlocale(LC_ALL, "no_SUCH"));
    show(setlocale(LC_ALL, ""));

    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), plain = newlocale(LC_ALL_MASK, "C", 0);
    printf("%d %d\n", !!iswalpha_l(0xe9, utf8), !!iswalpha_l(0xe9, plain));
    printf("%x %d\n", towupper_l(0xe9, utf8), wcscasecmp_l(L"\xe9", L"\xc9", utf8));
    show(nl_langinfo_l(CODESET, utf8));
    show(nl_langinfo_l(_NL_LOCALE_NAME(LC_TIME), utf8));
    printf("%d\n", uselocale(utf8) == LC_GLOBAL_LOCALE);
    pthread_t thread;
    void *longest;
    pthread_create(&thread, NULL, other_thread, NULL);
    pthread_join(thread, &longest);
    printf("%zu %zu %lc\n", MB_CUR_MAX, (size_t)longest, 0xe9);
    printf("%d\n", uselocale(LC_GLOBAL_LOCALE) == utf8);
    locale_t copy = newlocale(LC_TIME_MASK, "C.utf8", duplocale(utf8));
    printf("%s %s\n", nl_langinfo_l(_NL_LOCALE_NAME(LC_CTYPE), copy), nl_langinfo_l(_NL_LOCALE_NAME(LC_TIME), copy));
    errno = 0;
    locale_t unknown = newlocale(LC_ALL_MASK, "no_SUCH", 0);
    printf("%d %d\n", !unknown, errno);
    freelocale(copy);
    freelocale(utf8);
    freelocale(plain);
}

static void messages(void) {
    show(textdomain(NULL));
    textdomain("own");
    show(textdomain(NULL));
    show(textdomain(""));
    show(bindtextdomain("own", NULL));
    bindtextdomain("own", "/nowhere");
    show(bindtextdomain("own", NULL));
    show(bindtextdomain("", "/nowhere"));
    show(bind_textdomain_codeset("own", NULL));
    show(bind_textdomain_codeset("own", "UTF-8"));
    for (int count = 0; count < 3; count++) show(dcngettext("own", "one", "many", count, LC_MESSAGES));
    for (int item = ABDAY_1; item <= ERA_T_FMT; item++) show(nl_langinfo(item));
    for (int item = __INT_CURR_SYMBOL; item <= __INT_N_SIGN_POSN - 8; item++) printf("%d ", *nl_langinfo(item));
    printf("%s %s %s\n", nl_langinfo(_DATE_FMT), nl_langinfo(ALTMON_12), nl_langinfo(_NL_ABALTMON_2));
    printf("%d %d %d\n", rpmatch("Yes"), rpmatch("no"), rpmatch(" y"));
}

static void multibyte(void) {
    static const char *const texts[] = {"a", "\x80", "\xc1\x80", "\xc3\xa9z", "\xe0\x80", "\xe0\x80\x80", "\xe2\x82", "\xe2z",
        "\xed\xa0\x80", "z\xf0\x9f\x98\x80", "\xf4\x90\x80\x80", "\xfc\x84\x80\x80\x80\x80", "ab\xfe"};
    for (int i = 0; i < sizeof texts / sizeof *texts; i++) {
        mbstate_t state = {0};
        wchar_t wide[8] = {0};
        for (const char *byte = texts[i]; *byte; byte++) {
            long length = mbrtowc(wide, byte, 1, &state);
            printf("%ld:%x ", length, wide[0]);
            if (length == -1) break;
        }
        printf("%d %ld ", mblen(texts[i], strlen(texts[i])), mbstowcs(NULL, texts[i], 0));
        for (int available = 1; available < 8; available += 2) {
            const char *from = texts[i];
            memset(&state, 0, sizeof state);
            long count = mbsnrtowcs(wide, &from, available, 8, &state);
            printf("%ld@%ld ", count, from ? from - texts[i] : -1);
            if (count >= 0 && from) printf("%ld ", mbsrtowcs(wide, &from, 8, &state));
        }
        puts("");
    }
    static const wchar_t texts32[][4] = {{'a', 0xe9, 'z'}, {'a', 0xd800}, {0x110000, 0xe0001}, {-1}};
    for (int i = 0; i < 4; i++)
        for (int room = 1; room < 10; room += 2) {
            char bytes[16];
            const wchar_t *from = texts32[i];
            long count = wcsnrtombs(bytes, &from, 3, room, NULL);
            printf("%ld@%ld ", count, from ? from - texts32[i] : -1);
        }
    puts("");
}

static void sixteen_bits(void) {
    const char *text = "a\xc3\xa9\xf0\x9f\x98\x80";
    mbstate_t in = {0}, out = {0};
    for (long length = 1; length != 0; text += length > 0 ? length : 0) {
        char16_t unit;
        char bytes[8];
        length = mbrtoc16(&unit, text, strlen(text) + 1, &in);
        printf("%ld %x %ld\n", length, unit, c16rtomb(bytes, unit, &out));
    }
    char bytes[8];
    printf("%ld ", c16rtomb(bytes, 0xdc00, &out));
    c16rtomb(bytes, 0xd800, &out);
    printf("%ld\n", c16rtomb(bytes, 'a', &out));
}

int main(void) {
    objects();
    for (int round = 0; round < 2; round++) {
        setlocale(LC_ALL, round ? "C.UTF-8" : "C");
        messages();
        multibyte();
        const wchar_t samples[] = {0, 'a', 0x85, 0xa0, 0xdf, 0x130, 0x301, 0x3a3, 0x2028, 0x4e2d, 0xd800, 0x1f600, -1};
        for (int i = 0; i < sizeof samples / sizeof *samples; i++) {
            wchar_t c = samples[i];
            printf("%d%d%d%d %x %x %d\n", !!iswalpha(c), !!iswspace(c), !!iswprint(c), !!iswctype(c, wctype("lower")),
                towlower(c), towctrans(c, wctrans("toupper")), wcwidth(c));
        }
    }
    sixteen_bits();
    wchar_t buffer[8];
    printf("%td %td %td\n", wcpcpy(buffer, L"ab") - buffer, wcpncpy(buffer, L"abc", 5) - buffer, wcschrnul(buffer, 'z') - buffer);
}
