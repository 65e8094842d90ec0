// Every byte of the single-byte sets, and random conversions of damaged text into small buffers.
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 1000
#endif
#define COUNT(array) (sizeof array / sizeof *array)

static size_t convert(iconv_t converter, char **in, size_t *length, char *out, size_t room) {
    char *next = out;
    errno = 0;
    long result = iconv(converter, in, length, &next, &room);
    printf("%ld e%d left %zu:", result, errno, *length);
    for (char *byte = out; byte < next; byte++) printf("%02hhx", *byte);
    printf(" ");
    return next - out;
}

static void single_bytes(const char *name) {
    iconv_t reader = iconv_open("UTF-8", name), writer = iconv_open(name, "UTF-8");
    printf("%s ", name);
    char text[512], back[128], *next = text;
    size_t room = sizeof text;
    for (int value = 0x80; value < 0x100; value++) {
        char byte = value, *in = &byte;
        size_t length = 1;
        if (iconv(reader, &in, &length, &next, &room) == -1) printf("!%x", value);
    }
    size_t length = next - text;
    for (int i = 0; i < length; i++) printf("%02hhx", text[i]);
    next = text;
    convert(writer, &next, &length, back, sizeof back);
    puts("");
    iconv_close(reader);
    iconv_close(writer);
}

static const char *const sets[] = {"UTF-8", "utf8", "UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32", "UTF-32BE", "UCS-2", "UCS-2BE",
    "UCS-4", "UCS-4LE", "UNICODE", "ASCII", "latin1", "CP1252", "WCHAR_T"};

static void random_conversion(void) {
    static const unsigned characters[] = {'a', 'b', 0, 0xe9, 0x20ac, 0x1f600, 0xe0001, 0x110000, 0xdc00};
    const char *from = sets[rand() % (COUNT(sets) - 1)];
    char to[32], text[64], out[64], *next = text;
    sprintf(to, "%s%s", sets[rand() % COUNT(sets)], rand() % 3 || from[1] == 'C' || from[1] == 'N' ? "" : "//IGNORE");
    iconv_t maker = iconv_open(from, "WCHAR_T");
    size_t room = sizeof text;
    for (int count = rand() % 6; count > 0; count--) {
        char *in = (char *)&characters[rand() % COUNT(characters)];
        size_t length = 4;
        iconv(maker, &in, &length, &next, &room);
    }
    iconv_close(maker);
    size_t length = next - text;
    if (length && rand() % 3 == 0) text[rand() % length] = "\x80\xc3\xd8\xdc\xff\x00"[rand() % 6];
    if (length && rand() % 5 == 0) length--;
    printf("%s<%s ", to, from);
    for (int i = 0; i < length; i++) printf("%02hhx", text[i]);
    iconv_t converter = iconv_open(to, from);
    next = text;
    room = rand() % 2 ? sizeof out : rand() % 9;
    printf(" room %zu ", room);
    convert(converter, &next, &length, out, room);
    convert(converter, &next, &length, out, sizeof out);
    printf("%zu\n", iconv(converter, NULL, NULL, NULL, NULL));
    iconv_close(converter);
}

int main(void) {
    char name[32];
    for (int part = 1; part <= 16; part++)
        if (part != 12) sprintf(name, "ISO-8859-%d", part), single_bytes(name);
    for (int page = 1250; page <= 1257; page++)
        if (page != 1255) sprintf(name, "windows-%d", page), single_bytes(name);
    const char *const others[] = {"CP874", "KOI8-R", "IBM866", "LATIN9", "L5", "ISO88592", "US-ASCII", ""};
    for (int i = 0; i < COUNT(others); i++) single_bytes(others[i]);
    iconv_t unknown = iconv_open("UTF-8", "no-such-set");
    printf("%ld %d\n", (long)unknown, errno);
    for (int round = 0; round < ROUNDS; round++) random_conversion();
}
