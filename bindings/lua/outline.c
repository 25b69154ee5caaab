#include "outline.h"

#include <string.h>

enum { MAX_DEPTH = 100 }; /* of brackets */

typedef enum token_kind { END, NAME, NUMBER, STRING, SYMBOL } token_kind;

typedef struct token {
    token_kind kind;
    outline_span text;
    int line;
} token;

typedef struct cursor {
    const char *at, *end;
    int line;
} cursor;

typedef struct reader {
    cursor rest;
    token previous, now, next;
    int depth;
    outline found;
} reader;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word(char c) { return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); }
static bool is_among(char c, const char *set) { return c != '\0' && strchr(set, c); }

static char peek(const cursor *c, size_t ahead) {
    if (ahead >= (size_t)(c->end - c->at)) return '\0';
    return c->at[ahead];
}

/* As in Lua, a line ends with LF, CR, or one of each. */
static void skip_character(cursor *c) {
    if (c->at == c->end) return;
    char first = *c->at++;
    if (!is_among(first, "\r\n")) return;
    c->line++;
    if (is_among(peek(c, 0), "\r\n") && *c->at != first) c->at++;
}

/* The length of a long bracket such as [==[, or 0. */
static size_t long_bracket(const cursor *c, char bracket) {
    if (peek(c, 0) != bracket) return 0;
    size_t length = 1;
    while (peek(c, length) == '=') length++;
    return peek(c, length) == bracket ? length + 1 : 0;
}

static bool skip_long_text(cursor *c) {
    size_t length = long_bracket(c, '[');
    if (length == 0) return false;
    while (c->at < c->end && long_bracket(c, ']') != length) skip_character(c);
    if (c->at < c->end) c->at += length;
    return true;
}

static void skip_blanks(cursor *c) {
    for (;;) {
        while (is_among(peek(c, 0), " \t\r\n\f\v")) skip_character(c);
        if (peek(c, 0) != '-' || peek(c, 1) != '-') return;
        c->at += 2;
        if (skip_long_text(c)) continue;
        while (c->at < c->end && !is_among(*c->at, "\r\n")) c->at++;
    }
}

static void skip_quoted(cursor *c) {
    char quote = *c->at++;
    while (c->at < c->end && *c->at != quote) {
        if (*c->at == '\\') c->at++;
        skip_character(c);
    }
    skip_character(c);
}

static void skip_number(cursor *c) {
    const char *exponent = is_among(peek(c, 1), "xX") ? "pP" : "eE";
    while (is_word(peek(c, 0)) || peek(c, 0) == '.')
        c->at += is_among(peek(c, 0), exponent) && is_among(peek(c, 1), "+-") ? 2 : 1;
}

static token_kind skip_token(cursor *c) {
    if (c->at == c->end) return END;
    char first = peek(c, 0), second = peek(c, 1);
    if (is_digit(first) || (first == '.' && is_digit(second))) {
        skip_number(c);
        return NUMBER;
    }
    if (is_word(first)) {
        while (is_word(peek(c, 0))) c->at++;
        return NAME;
    }
    if (is_among(first, "\"'")) {
        skip_quoted(c);
        return STRING;
    }
    if (skip_long_text(c)) return STRING;
    bool is_pair = (second == '=' && is_among(first, "=~<>")) || (second == first && is_among(first, "./<>:"));
    c->at += is_pair ? 2 : 1;
    return SYMBOL;
}

static bool is(const token *t, const char *text) {
    return t->text.size == strlen(text) && t->text.size > 0 && memcmp(t->text.start, text, t->text.size) == 0;
}

static bool is_symbol(const token *t, const char *set) {
    return t->kind == SYMBOL && t->text.size == 1 && is_among(*t->text.start, set);
}

/* The first fault ends the reading. */
static void fail(reader *r, const char *fault, int line) {
    if (!r->found.fault) r->found.fault = fault, r->found.fault_line = line;
    r->rest.at = r->rest.end;
    r->now = r->next = (token){END, {r->rest.end, 0}, line};
}

static void advance(reader *r) {
    r->previous = r->now;
    r->now = r->next;
    skip_blanks(&r->rest);
    r->next = (token){.text.start = r->rest.at, .line = r->rest.line};
    r->next.kind = skip_token(&r->rest);
    r->next.text.size = (size_t)(r->rest.at - r->next.text.start);
    if (r->now.kind == SYMBOL && (unsigned char)*r->now.text.start >= 0x80)
        fail(r,
             "a character that is not ASCII, such as a curly quote or a no-break space; a name with one is written "
             "[\"name\"]",
             r->now.line);
}

static bool at_decimal_comma(const reader *r) {
    return r->previous.kind == NUMBER && is(&r->now, ",") && r->next.kind == NUMBER;
}

static void read_items(reader *r, const char *table, outline_span owner, bool is_grouping);

/* From an opening bracket to its closing one. */
static void read_brackets(reader *r, outline_span owner) {
    if (++r->depth > MAX_DEPTH) fail(r, "brackets are nested more than 100 deep", r->now.line);
    const char *table = is(&r->now, "{") ? r->now.text.start : NULL;
    bool is_grouping = is(&r->now, "(") && r->previous.kind != NAME && !is_symbol(&r->previous, ")]");
    advance(r);
    read_items(r, table, table ? owner : (outline_span){0}, is_grouping);
    advance(r);
    r->depth--;
}

static void read_operand(reader *r, outline_span owner) {
    while (is_symbol(&r->now, "-#~") || is(&r->now, "not")) advance(r);
    bool has_suffixes = (r->now.kind == NAME && !is(&r->now, "function")) || is(&r->now, "(");
    if (is_symbol(&r->now, "({")) read_brackets(r, owner);
    else if (r->now.kind != SYMBOL) advance(r);
    while (has_suffixes) {
        if (is_symbol(&r->now, "([{")) read_brackets(r, owner);
        else if (r->now.kind == STRING || is_symbol(&r->now, ".:") || is_symbol(&r->previous, ".:")) advance(r);
        else break;
    }
}

static bool is_operator(const token *t) {
    return is_symbol(t, "+-*/%^&|~<>") || (t->kind == SYMBOL && t->text.size == 2) || is(t, "and") || is(t, "or");
}

static void read_value(reader *r, outline_entry found) {
    outline_entry *entry = &r->found.entries[r->found.count++];
    *entry = found;
    entry->value.start = r->now.text.start;
    entry->is_table = is(&r->now, "{");
    for (read_operand(r, found.name); is_operator(&r->now); read_operand(r, found.name)) {
        entry->is_table = false;
        advance(r);
    }
    const char *end = r->previous.text.start + r->previous.text.size;
    if (r->previous.text.start && end > entry->value.start) entry->value.size = (size_t)(end - entry->value.start);

    if (at_decimal_comma(r)) fail(r, DECIMAL_COMMA, r->now.line);
    else if (is(&r->now, ",") && r->depth == 0)
        fail(r, "a comma after a value; commas belong only inside { }", r->now.line);
}

/* At a name or a `[`. Reads on through `a.b["c"]`, and through the value if that is assigned to. */
static void read_target(reader *r, const char *table, outline_span owner) {
    outline_entry entry = {.name = owner, .table = table, .line = r->now.line, .is_local = is(&r->previous, "local")};
    bool takes_one_value = !is(&r->previous, "for") && (table || !is(&r->previous, ","));
    do {
        entry.owner = entry.name;
        if (is(&r->now, ".")) advance(r);
        if (is(&r->now, "[")) {
            outline_span key = r->next.text;
            bool is_quoted = r->next.kind == STRING && key.size >= 2 && *key.start != '[';
            entry.name = is_quoted ? (outline_span){key.start + 1, key.size - 2} : key;
            read_brackets(r, (outline_span){0});
            /* A computed key may be anything, so it is no twin of another that is written alike. */
            if (!is_quoted || r->previous.text.start > key.start + key.size + 1) entry.table = NULL;
        } else {
            entry.name = r->now.text;
            advance(r);
        }
    } while (is_symbol(&r->now, ".["));
    if (!is(&r->now, "=")) return;
    advance(r);
    if (takes_one_value) read_value(r, entry);
}

static void read_items(reader *r, const char *table, outline_span owner, bool is_grouping) {
    while (r->now.kind != END && !(r->depth > 0 && is_symbol(&r->now, ")]}"))) {
        if (is_grouping && at_decimal_comma(r)) fail(r, DECIMAL_COMMA, r->now.line);
        else if (is(&r->now, "{") && r->depth == 0 && (!r->previous.text.start || is(&r->previous, "return")))
            read_value(r, (outline_entry){.line = r->now.line});
        else if (is_symbol(&r->now, "({")) read_brackets(r, (outline_span){0});
        else if (r->now.kind == NAME || is(&r->now, "[")) read_target(r, table, owner);
        else advance(r);
    }
}

size_t outline_room(const char *text, size_t size) {
    size_t room = 0;
    for (size_t i = 0; i < size; i++) room += text[i] == '=' || text[i] == '{';
    return room;
}

outline outline_read(const char *text, size_t size, outline_entry *entries) {
    reader r = {.rest = {text, text + size, 1}, .found.entries = entries};
    advance(&r);
    advance(&r);
    r.found.is_empty = r.now.kind == END;
    r.found.is_bare_table = is(&r.now, "{");
    read_items(&r, NULL, (outline_span){0}, false);
    return r.found;
}
