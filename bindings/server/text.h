/* Telling plain text from what a terminal or a line reader would act on. */
#ifndef GAIT_SERVER_TEXT_H
#define GAIT_SERVER_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes in the first character of `text`, which is not empty, or 0 if it is not UTF-8. */
size_t text_decode(const char *text, size_t size, uint32_t *character);

/* Control characters, and Unicode's own line and paragraph separators. */
static inline bool text_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x2028 || character == 0x2029;
}

#endif
