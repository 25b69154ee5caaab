#include "lines.h"
#include "level/encoding.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const char *line, size_t size, const char *prefix) {
    return size >= strlen(prefix) && strncasecmp(line, prefix, strlen(prefix)) == 0;
}

/* A web page can POST to any port, and the body would run as Lua. This knows a request by its first line, even by the
 * start of one that is too long, and failing that by the header that every browser sends. */
static bool is_http(const char *line, size_t size, bool whole) {
    if (starts_with(line, size, "host: ")) return true;
    size_t method = 0;
    while (method < size && isalpha((unsigned char)line[method])) method++;
    if (method < strlen("GET") || method + 1 >= size || line[method] != ' ') return false;
    if (!whole) return line[method + 1] == '/';
    const char *version = memchr(line + method + 1, ' ', size - method - 1);
    size_t left = version ? size - (size_t)(version - line) : 0;
    return left <= strlen(" HTTP/1.1") && starts_with(version, left, " HTTP/");
}

static void trim_end(const char *line, size_t *size) {
    /* telnet may follow a carriage return with a zero. */
    if (*size >= 2 && line[*size - 2] == '\r' && line[*size - 1] == '\0') --*size;
    while (*size > 0 && line[*size - 1] == '\r') --*size;
}

static void skip_rest_of_line(line_reader *reader) {
    buffer *input = &reader->input;
    const char *end = input->size ? memchr(buffer_bytes(input), '\n', input->size) : NULL;
    buffer_take(input, end ? (size_t)(end - buffer_bytes(input)) + 1 : input->size);
    reader->skipping = !end;
}

line_status line_read(line_reader *reader, size_t limit, const char **line, size_t *size) {
    buffer *input = &reader->input;
    buffer_take(input, reader->given);
    reader->given = 0;
    if (reader->skipping) skip_rest_of_line(reader);
    if (input->size == 0) return reader->ended ? LINE_END : LINE_INCOMPLETE;

    *line = buffer_bytes(input);
    const char *end = memchr(*line + reader->searched, '\n', input->size - reader->searched);
    *size = end ? (size_t)(end - *line) : input->size;
    reader->searched = 0;
    if (*size > limit) {
        reader->skipping = true;
        return is_http(*line, limit, false) ? LINE_HTTP : LINE_TOO_LONG;
    }
    if (!end && !reader->ended) {
        reader->searched = input->size;
        return LINE_INCOMPLETE;
    }
    reader->given = *size + (end != NULL);
    trim_end(*line, size);
    Encoding encoding = encoding_of(*line, *size);
    /* One stray zero is not enough to turn a client away. */
    if (encoding.unit_size > 1 && (encoding.mark_size > 0 || *size >= 2 * encoding.unit_size)) return LINE_UTF16;
    *line += encoding.mark_size;
    *size -= encoding.mark_size;
    return is_http(*line, *size, true) ? LINE_HTTP : LINE_READY;
}
