#include "worker/backends/command/reading.h"

#include "common/base/memory.h"
#include "common/text/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

struct span span_trimmed(const char *text, const char *end, const char *marks) {
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (end > text && (isspace((unsigned char)end[-1]) || strchr(marks, end[-1])))
        end--;
    return (struct span){text, (size_t)(end - text)};
}

/* Drops "s", "[s]" or "(s)" from the end. */
static struct span without_unit(struct span span, const char *unit) {
    size_t length = strlen(unit);
    for (size_t brackets = 0; brackets < 2 && length > 0; brackets++) {
        if (span.length <= length + 2 * brackets)
            break;
        const char *start = span.text + span.length - length - brackets;
        if (memcmp(start, unit, length) == 0 &&
            (!brackets || (strchr("[(", start[-1]) && strchr("])", start[length]))))
            return (struct span){span.text, (size_t)(start - span.text) - brackets};
    }
    return span;
}

bool reading_number(struct span span, const char *unit, char decimal, double *value,
                    struct error *error) {
    span = span_trimmed(span.text, span.text + span.length, "");
    struct span bare = without_unit(span, unit);
    if (number_parse(span.text, span.length, decimal, value) ||
        number_parse(bare.text, bare.length, decimal, value))
        return true;
    double ignored = 0;
    const char *blank = memchr(span.text, ' ', span.length);
    const char *why = "is not a number";
    if (span.length > 0 && span.text[span.length - 1] == '*' && span.text[0] == '*')
        why = "is Fortran's mark for a value too wide for its format";
    else if (number_parse(bare.text, bare.length, decimal == '.' ? ',' : '.', &ignored))
        why = decimal == '.' ? "has a comma; for decimal commas, set simulator.decimal = \",\""
                             : "has a point, but simulator.decimal is \",\"";
    else if (blank && number_parse(span.text, (size_t)(blank - span.text), decimal, &ignored))
        why = "has text after the number that is not the output's unit";
    return error_set(error, ERROR_RUNTIME, "\"%.*s\" %s", span.length > 60 ? 60 : (int)span.length,
                     span.text, why);
}

/* Python and others write these words, which JSON does not have. */
static char *nulls_for_words(const char *text) {
    static const char *const words[] = {"NaN", "-Infinity", "Infinity"};
    char *copy = NEW(char, 2 * strlen(text) + 1);
    char *next = copy;
    for (bool quoted = false; *text;) {
        size_t word = 0;
        for (size_t i = 0; i < LENGTH(words) && !quoted; i++)
            if (*text == words[i][0] && strncmp(text, words[i], strlen(words[i])) == 0)
                word = strlen(words[i]);
        if (word) {
            next = stpcpy(next, "null");
            text += word;
            continue;
        }
        quoted ^= *text == '"';
        if (*text == '\\' && text[1])
            *next++ = *text++;
        *next++ = *text++;
    }
    return copy;
}

static json_t *load_json(const char *text, size_t flags, json_error_t *problem) {
    char *strict = strstr(text, "NaN") || strstr(text, "Infinity") ? nulls_for_words(text) : NULL;
    json_t *root = json_loads(strict ? strict : text,
                              flags | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, problem);
    free(strict);
    return root;
}

json_t *reading_json_parse(const char *text, struct error *error) {
    enum { MAX_BYTES = 32 << 20 }; /* its tree takes some 30 times as much */
    const char *last = text[0] == '{' ? text : NULL;
    for (const char *next = text; (next = strstr(next, "\n{"));)
        last = ++next;
    json_error_t problem = {.line = 1, .text = "more than the limit of 32 MiB"};
    json_t *root = strlen(text) <= MAX_BYTES ? load_json(text, 0, &problem) : NULL;
    if (!root && last && strlen(last) <= MAX_BYTES) {
        /* After an unfinished array or object, it would be only a part of the answer. */
        struct span before = span_trimmed(text, last, "");
        if (before.length == 0 || !strchr("[,:", before.text[before.length - 1]) ||
            !strchr("[{", before.text[0]))
            root = load_json(last, JSON_DISABLE_EOF_CHECK, &problem);
    }
    if (!root)
        error_set(error, ERROR_RUNTIME, "not valid JSON: %s", problem.text);
    return root;
}

static json_t *follow(json_t *node, const char *path) {
    while (node && *path) {
        json_t *whole = json_object_get(node, path); /* a key may hold dots and brackets */
        if (whole)
            return whole;
        if (*path == '[') {
            char *end = NULL;
            long index = strtol(path + 1, &end, 10);
            if (end == path + 1 || *end != ']')
                return NULL;
            node = json_array_get(node, (size_t)index + (index < 0 ? json_array_size(node) : 0));
            path = end + 1;
        } else {
            size_t length = strcspn(path, ".[");
            char *key = memory_printf("%.*s", (int)length, path);
            node = json_object_get(node, key);
            free(key);
            path += length;
        }
        path += *path == '.';
    }
    return node;
}

bool reading_json(json_t *root, const char *path, double *value, struct error *error) {
    json_t *node = follow(root, path);
    if (!node)
        return error_set(error, ERROR_RUNTIME, "the JSON has no \"%s\"", path);
    if (!json_is_number(node) && !json_is_boolean(node) && !json_is_null(node))
        return error_set(error, ERROR_RUNTIME, "\"%s\" in the JSON is %s, not a number", path,
                         json_is_string(node) ? "text" : "an array or object");
    *value = json_is_null(node) ? NAN : json_is_true(node) ? 1 : json_number_value(node);
    return true;
}

static bool fail_pattern(int code, struct error *error) {
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(code, message, sizeof message);
    return error_set(error, ERROR_USAGE, "the regular expression failed: %s", (char *)message);
}

pcre2_code *reading_pattern_compile(const char *pattern, struct error *error) {
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_MULTILINE, &code, &offset, NULL);
    if (!compiled) {
        fail_pattern(code, error);
        error_prefix(error, "at character %zu", offset);
        return NULL;
    }
    uint32_t groups = 0;
    pcre2_pattern_info(compiled, PCRE2_INFO_CAPTURECOUNT, &groups);
    if (groups == 1)
        return compiled;
    pcre2_code_free(compiled);
    error_set(error, ERROR_USAGE,
              "needs one group, around the number, as in 'gain: *(\\S+)'; write others as (?:...)");
    return NULL;
}

/* Whether the text around a match holds the number's sign, exponent or further digits. */
static bool cuts_number(const char *text, struct span found) {
    const char *after = found.text + found.length;
    size_t before = (size_t)(found.text - text);
    if (found.length == 0 || !strchr("0123456789.", after[-1]))
        return false;
    if (before > 0 && found.text[-1] == '-' && isdigit((unsigned char)found.text[0]) &&
        (before == 1 || strchr(" \t\n=:", found.text[-2])))
        return true;
    bool fraction = memchr(found.text, '.', found.length) != NULL;
    if (after[0] && strchr("eEdD", after[0]))
        return isdigit((unsigned char)after[1 + (after[1] == '+' || after[1] == '-')]);
    if (after[0] == '+' || after[0] == '-')
        return fraction && strspn(after + 1, DIGITS) == 3 && after[4] != '.';
    return after[0] == '.' && !fraction && isdigit((unsigned char)after[1]);
}

bool reading_pattern(const pcre2_code *pattern, const char *text, size_t size, struct span *found,
                     struct error *error) {
    pcre2_match_data *match = pcre2_match_data_create(2, NULL);
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(match);
    *found = (struct span){0};
    int code = 0;
    for (size_t start = 0; start <= size && code >= 0;) {
        code = pcre2_match(pattern, (PCRE2_SPTR)text, size, start, 0, match, NULL);
        if (code == 2)
            *found = (struct span){text + ends[2], ends[3] - ends[2]};
        if (code >= 0)
            start = ends[1] > start ? ends[1] : start + 1;
    }
    pcre2_match_data_free(match);
    if (code < 0 && code != PCRE2_ERROR_NOMATCH)
        return fail_pattern(code, error);
    if (!found->text)
        return error_set(error, ERROR_RUNTIME, "nothing matches the pattern");
    return !cuts_number(text, *found) ||
           error_set(error, ERROR_RUNTIME,
                     "the pattern's group leaves out a part of the number; use (\\S+)");
}
