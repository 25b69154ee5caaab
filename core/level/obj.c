/* Wavefront OBJ: vertices, faces, objects, groups and the names of materials. The file is streamed, a window of whole
 * statements at a time. Each window ends with a line end, so scanning needs no other check for its end. */
#include "level/encoding.h"
#include "level/polygon.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_BYTES = 1 << 18, QUOTED_BYTES = 40, GROUP_LINE_BYTES = 4096 };

typedef struct Obj {
    LevelReader *reader;
    const char *at, *end;
    ARRAY(char) window;
    bool unterminated; /* the line end that closes this window is not in the file */

    ARRAY(uint32_t) ring;
    PolygonCutter cutter;

    /* Exporters name groups that they never fill, so a name becomes a node only with its first face. */
    char object[GAIT_MAX_NAME + 1], group[GROUP_LINE_BYTES];
    bool renamed;
    size_t node, material;
    json_t *nodes_by_name; /* a group may be taken up again later in the file */
} Obj;

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
static bool ends_statement(char c) { return is_line_end(c) || c == '#'; }
static bool ends_word(char c) { return is_blank(c) || ends_statement(c) || c == '\\'; }

static void skip_line(Obj *o) {
    const char *at = o->at;
    while (!is_line_end(*at)) at++;
    o->at = at + (at[0] == '\r' && at + 1 < o->end && at[1] == '\n' ? 2 : 1);
    o->reader->line++;
}

/* Moves to the statement's next word, past a backslash that continues it on the next line. False if it has no more. */
static bool next_word(Obj *o) {
    for (;;) {
        while (is_blank(*o->at)) o->at++;
        if (*o->at != '\\') return !ends_statement(*o->at);
        const char *after = o->at + 1;
        while (is_blank(*after)) after++;
        if (!is_line_end(*after) || after + (after[0] == '\r' && after[1] == '\n' ? 2 : 1) >= o->end) return true;
        skip_line(o);
    }
}

static bool refuse_word(Obj *o, const char *complaint) {
    int length = 0;
    while (length < QUOTED_BYTES && !is_blank(o->at[length]) && !is_line_end(o->at[length])) length++;
    char word[2 * QUOTED_BYTES + 1];
    level_clean_text(word, sizeof word, o->at, (size_t)length);
    return LEVEL_FAIL(o->reader, "'%s' %s", word, complaint);
}

/* Returns the end of the number, or NULL. Where the digits and the power of ten are both exact doubles, one operation
 * rounds as strtod would; that is nearly always, and several times as fast. */
static const char *scan_number(const char *text, double *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    const char *at = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    size_t count = 0, decimals = 0;
    for (; is_digit(*at); at++, count++) digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, count++, decimals++) digits = 10 * digits + (uint64_t)(*at - '0');
    if (count == 0) return NULL;

    if (*at == 'e' || *at == 'E' || count >= COUNT_OF(powers) || digits >> 53) {
        char *end;
        *value = strtod(text, &end);
        return end;
    }
    double size = (double)digits / powers[decimals];
    *value = *text == '-' ? -size : size;
    return at;
}

static bool read_number(Obj *o, double *value) {
    const char *end = scan_number(o->at, value);
    if (end && ends_word(*end) && !(end[0] == '#' && end[-1] == '.')) { /* 1.#INF is no number and no comment */
        o->at = end;
        return true;
    }
    const char *comma = end ? end : o->at + (*o->at == '-');
    if (*comma != ',') return refuse_word(o, "is not a finite number");
    return refuse_word(o, is_digit(comma[1])
                              ? "has a decimal comma; write numbers with a point, and spaces between them"
                              : "has a comma; put only spaces between numbers");
}

/* A weight or a colour may follow the position. */
static bool read_vertex(Obj *o) {
    double numbers[4] = {0};
    size_t count = 0;
    for (; next_word(o); count++)
        if (!read_number(o, &numbers[count < 3 ? count : 3])) return false;
    if (count < 3) return LEVEL_FAIL(o->reader, "a vertex needs three numbers, and this one has %zu", count);
    return level_add_vertex(o->reader, (Vec3){numbers[0], numbers[1], numbers[2]});
}

/* One of v, v/vt, v//vn and v/vt/vn. `form` counts the slashes, and is -1 if the word ends with one. */
static bool read_corner(Obj *o, uint32_t *vertex, int *form) {
    size_t known = o->reader->vertices.count;
    bool backward = *o->at == '-';
    const char *digits = o->at + (backward || *o->at == '+'), *at = digits;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        if (number <= known) number = 10 * number + (uint64_t)(*at - '0');
    bool has_digits = at > digits;
    for (*form = 0; *at == '/'; ++*form)
        for (at += at[1] == '-' ? 2 : 1; is_digit(*at);) at++;
    if (!has_digits || *form > 2 || !ends_word(*at)) return refuse_word(o, "is not the number of a vertex");
    if (number == 0) return refuse_word(o, "names no vertex: they count from 1");
    if (number > known) {
        char complaint[80];
        snprintf(complaint, sizeof complaint, "names a vertex out of range: %zu come before this face", known);
        return refuse_word(o, complaint);
    }
    if (at[-1] == '/') *form = -1;
    *vertex = (uint32_t)(backward ? known - number : number - 1);
    o->at = at;
    return true;
}

/* Moves o->node to the node of this name inside it. */
static bool enter_node(Obj *o, const char *name) {
    char key[GROUP_LINE_BYTES + 32];
    snprintf(key, sizeof key, "%zu %s", o->node, name);
    size_t parent = o->node;
    o->node = level_look_up(o->nodes_by_name, key);
    if (o->node != GAIT_LEVEL_NONE) return true;
    o->node = o->reader->nodes.count;
    return level_add_node(o->reader, name, strlen(name), parent) &&
           level_remember(o->reader, o->nodes_by_name, key, o->node);
}

static bool find_node(Obj *o) {
    o->renamed = false;
    o->node = GAIT_LEVEL_NONE;
    if (*o->object && !enter_node(o, o->object)) return false;
    if (!*o->group || strcmp(o->group, o->object) == 0) return true;
    if (!enter_node(o, o->group)) return false;

    /* Spaces may be part of one name, or may separate several groups as in SketchUp. Rules can match it either way. */
    LevelNode *node = &o->reader->nodes.items[o->node];
    if (node->groups || !strchr(o->group, ' ')) return true;
    node->groups = strdup(o->group);
    if (!node->groups) level_no_memory(o->reader);
    return node->groups != NULL;
}

static bool read_face(Obj *o) {
    LevelReader *reader = o->reader;
    size_t count = 0;
    int first_form = 0, form = 0;
    for (; next_word(o); count++) {
        if (count == GAIT_LEVEL_MAX_CORNERS)
            return LEVEL_FAIL(reader, "too many corners in a face: the limit is %d", GAIT_LEVEL_MAX_CORNERS);
        if (!LEVEL_RESERVE(reader, &o->ring, count + 1)) return false;
        if (!read_corner(o, &o->ring.items[count], &form)) return false;
        if (count == 0) first_form = form;
    }
    if (count < 3) return LEVEL_FAIL(reader, "a face needs three corners, and this one has %zu", count);
    if (form != first_form && o->unterminated && o->at + 1 == o->end)
        return LEVEL_FAIL(reader, "the file is truncated in the middle of a face");
    if (o->renamed && !find_node(o)) return false;
    uint32_t *triangles = level_add_triangles(reader, (LevelSource){o->node, o->material, o->node}, count - 2);
    return triangles && polygon_cut(&o->cutter, reader, o->ring.items, count, triangles);
}

/* The rest of the line, since names have spaces and `#` in them. */
static void read_name(Obj *o, char *name, size_t capacity) {
    while (is_blank(*o->at)) o->at++;
    const char *start = o->at, *end = start;
    for (; !is_line_end(*o->at) && !(o->at[0] == '#' && is_blank(o->at[-1]) && is_blank(o->at[1])); o->at++)
        if (!is_blank(*o->at)) end = o->at + 1;
    level_clean_text(name, capacity, start, (size_t)(end - start));
}

static bool read_material(Obj *o) {
    char name[GAIT_MAX_NAME + 1];
    o->at += strlen("usemtl");
    read_name(o, name, sizeof name);
    return level_find_material(o->reader, name, strlen(name), &o->material);
}

static bool is_keyword(const char *word, size_t length, const char *keyword) {
    return length == strlen(keyword) && memcmp(word, keyword, length) == 0;
}

/* Exporters add statements of their own, so an unknown one passes. What may be a damaged vertex or face does not,
 * because every later face would take the wrong vertices. */
static bool read_other_statement(Obj *o) {
    const char *word = o->at;
    size_t length = 0;
    while (is_letter(word[length]) || (length > 0 && is_digit(word[length]))) length++;
    bool damaged = ((*word | 0x20) == 'v' || (*word | 0x20) == 'f') && (length == 1 || is_digit(word[1]));
    if (length == 0 || damaged || !ends_word(word[length])) return refuse_word(o, "does not start an OBJ statement");
    if (is_keyword(word, length, "surf")) return refuse_word(o, "is a curved surface; export it as polygons");
    if (is_keyword(word, length, "usemtl")) return read_material(o);
    /* A backslash at the end of a file's name is part of a Windows path. */
    if (is_keyword(word, length, "mtllib")) return true;
    while (next_word(o))
        for (o->at++; !ends_word(*o->at);) o->at++;
    return true;
}

static bool read_statement(Obj *o) {
    if ((unsigned char)*o->at >= 0x80) {
        /* Files are joined with cat, so a byte order mark may start any line. */
        Encoding encoding = encoding_of(o->at, (size_t)(o->end - o->at));
        if (encoding.unit_size == 1) o->at += encoding.mark_size;
    }
    if (!next_word(o) || *o->at == '\x1a') return true; /* DOS marks a file's end with Ctrl-Z */
    char keyword = *o->at;
    if (!ends_word(o->at[1]) || !(keyword == 'v' || keyword == 'f' || keyword == 'o' || keyword == 'g'))
        return read_other_statement(o);
    o->at++;
    if (keyword == 'v') return read_vertex(o);
    if (keyword == 'f') return read_face(o);
    if (keyword == 'o') o->group[0] = '\0';
    read_name(o, keyword == 'o' ? o->object : o->group, keyword == 'o' ? sizeof o->object : sizeof o->group);
    o->renamed = true;
    return true;
}

static bool read_window(Obj *o, const char *text, size_t size) {
    for (o->at = text, o->end = text + size; o->at < o->end; skip_line(o))
        if (!read_statement(o)) return false;
    return true;
}

/* How much of the text is whole statements. A last CR is held back, since its LF may follow. */
static size_t whole_statements(const char *text, size_t size) {
    size_t end = size - (text[size - 1] == '\r');
    for (;;) {
        while (end > 0 && !is_line_end(text[end - 1])) end--;
        if (end == 0) return 0;
        size_t last = end - (end > 1 && text[end - 2] == '\r' && text[end - 1] == '\n' ? 2 : 1);
        while (last > 0 && is_blank(text[last - 1])) last--;
        if (last == 0 || text[last - 1] != '\\') return end;
        end = last;
    }
}

static bool read_windows(Obj *o, FILE *file, size_t size) {
    LevelReader *reader = o->reader;
    size_t held = 0;
    for (size_t left = size; left > 0;) {
        if (held > GAIT_LEVEL_MAX_LINE)
            return LEVEL_FAIL(reader, "the line is too long: the limit is %d bytes", GAIT_LEVEL_MAX_LINE);
        size_t more = left < WINDOW_BYTES ? left : WINDOW_BYTES;
        if (!LEVEL_RESERVE(reader, &o->window, held + more + 2)) return false;
        char *text = o->window.items;
        if (!level_read_bytes(reader, file, text + held, more)) return false;
        held += more;
        left -= more;

        o->unterminated = left == 0 && !is_line_end(text[held - 1]);
        if (o->unterminated) text[held++] = '\n';
        text[held] = '\0';
        size_t whole = left == 0 ? held : whole_statements(text, held);
        if (!read_window(o, text, whole)) return false;
        held -= whole;
        memmove(text, text + whole, held);
        level_report(reader, "reading", 1 - (double)left / (double)size, false);
    }
    return true;
}

bool level_read_obj(LevelReader *reader, FILE *file, size_t size) {
    Obj o = {.reader = reader, .node = GAIT_LEVEL_NONE, .material = GAIT_LEVEL_NONE, .nodes_by_name = json_object()};
    reader->line = 1;
    bool read = read_windows(&o, file, size);
    if (read && reader->triangles.count == 0) {
        reader->line--;
        read = LEVEL_FAIL(reader, "the file ends with no faces, so it has no triangles");
    }
    reader->line = 0;
    free(o.window.items);
    free(o.ring.items);
    polygon_cutter_free(&o.cutter);
    json_decref(o.nodes_by_name);
    return read;
}
