/* The one place where bytes become text: for levels, scripts, tuning files and the console. It knows the byte order
 * marks, and iconv does every conversion. It lives in the level library because that is the lowest part that reads
 * files, and the bindings all link it. */
#ifndef GAIT_LEVEL_ENCODING_H
#define GAIT_LEVEL_ENCODING_H

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Encoding {
    const char *name; /* as iconv spells it */
    size_t unit_size; /* 1 for UTF-8, which needs no conversion */
    size_t mark_size; /* bytes of byte order marks before the text */
} Encoding;

/* The encoding of text that starts with these bytes. */
Encoding encoding_of(const char *bytes, size_t size);

/* Returns memory to be freed, or NULL with errno set: EINVAL if the last character is cut short, and EILSEQ if one is
 * malformed. */
char *encoding_convert(const char *from, const char *to, const char *bytes, size_t size, size_t *converted_size);

/* Finishes "the file is UTF-16LE that ...", for the errno of a conversion that failed. */
const char *encoding_fault(int number);

/* Reads UTF-8 a character at a time, on one thread. All zeros is ready for use. */
typedef struct Utf8Reader {
    iconv_t converter;
    bool opened;
} Utf8Reader;

/* Returns the bytes in the first character of `text`, which is not empty. If that is not UTF-8 it returns 0, and
 * `character` is the first byte. */
size_t utf8_read(Utf8Reader *reader, const char *text, size_t size, uint32_t *character);
void utf8_close(Utf8Reader *reader);

#endif
