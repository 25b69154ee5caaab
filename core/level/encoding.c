#include "level/encoding.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONVERTER ((iconv_t)-1) /* NOLINT(performance-no-int-to-ptr): iconv's own way to fail */

Encoding encoding_of(const char *bytes, size_t size) {
    /* The widest come first, since the mark of UTF-32LE starts with that of UTF-16LE. */
    static const struct {
        const char *name, *mark;
        size_t unit_size, mark_size, low_byte;
    } known[] = {{"UTF-32LE", "\xff\xfe\0\0", 4, 4, 0},
                 {"UTF-32BE", "\0\0\xfe\xff", 4, 4, 3},
                 {"UTF-16LE", "\xff\xfe", 2, 2, 0},
                 {"UTF-16BE", "\xfe\xff", 2, 2, 1},
                 {"UTF-8", "\xef\xbb\xbf", 1, 3, 0}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        Encoding found = {known[i].name, known[i].unit_size, 0};
        size_t step = known[i].mark_size;
        while (size - found.mark_size >= step && memcmp(bytes + found.mark_size, known[i].mark, step) == 0)
            found.mark_size += step;
        if (found.mark_size > 0) return found;

        /* Lua, OBJ and JSON all start with ASCII, so without a mark the zeros of the first character tell. */
        char first[4] = {0};
        if (size < found.unit_size) continue;
        first[known[i].low_byte] = bytes[known[i].low_byte];
        if (first[known[i].low_byte] && memcmp(bytes, first, found.unit_size) == 0) return found;
    }
    return (Encoding){"UTF-8", 1, 0};
}

char *encoding_convert(const char *from, const char *to, const char *bytes, size_t size, size_t *converted_size) {
    enum { MOST_GROWTH = 4 }; /* from ASCII to UTF-32; room that is never written takes no memory */
    iconv_t converter = iconv_open(to, from);
    if (converter == NO_CONVERTER) {
        if (errno == EINVAL) errno = ENOTSUP;
        return NULL;
    }
    size_t room = MOST_GROWTH * size;
    char *converted = malloc(room + 1), *in = (char *)bytes, *out = converted;
    bool done = converted && iconv(converter, &in, &size, &out, &room) != (size_t)-1;
    int failure = errno;
    iconv_close(converter);
    if (done) {
        *converted_size = (size_t)(out - converted);
        return converted;
    }
    free(converted);
    errno = failure;
    return NULL;
}

const char *encoding_fault(int number) {
    if (number == EINVAL) return "is cut short";
    if (number == EILSEQ) return "is damaged";
    return number == ENOMEM ? "does not fit in memory" : "this system's iconv cannot convert";
}

size_t utf8_read(Utf8Reader *reader, const char *text, size_t size, uint32_t *character) {
    enum { LONGEST = 4, LAST_CHARACTER = 0x10ffff };
    *character = (unsigned char)*text;
    if (*character < 0x80) return 1;
    if (!reader->opened) reader->converter = iconv_open("WCHAR_T", "UTF-8");
    reader->opened = reader->converter != NO_CONVERTER;
    if (!reader->opened) return 0;

    /* With room for one character, iconv stops after the first. */
    wchar_t wide = 0;
    char *in = (char *)text, *out = (char *)&wide;
    size_t left = size < LONGEST ? size : LONGEST, room = sizeof wide;
    iconv(reader->converter, &in, &left, &out, &room);
    if (room > 0 || wide > LAST_CHARACTER) return 0;
    *character = (uint32_t)wide;
    return (size_t)(in - text);
}

void utf8_close(Utf8Reader *reader) {
    if (reader->opened) iconv_close(reader->converter);
    reader->opened = false;
}
