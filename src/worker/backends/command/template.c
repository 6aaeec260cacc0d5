#include "worker/backends/command/template.h"

#include "common/base/memory.h"
#include "worker/backends/command/field.h"
#include "worker/backends/command/plain.h"

#include <ctype.h>
#include <string.h>

enum { MAX_PLACEHOLDER = 400, MAX_PLACEHOLDERS = 1000000, SHOWN_WHOLE = 60 };

/* Plain text, then a value unless `parameter` is NULL. */
struct piece {
    const char *text;
    size_t length;
    const struct parameter *parameter;
    struct field field;
};

struct template {
    const char *text;
    const struct space *space;
    size_t count, capacity;
    struct piece *pieces;
};

static struct piece *add_piece(struct template *template, const char *text, const char *end) {
    RESERVE(template->pieces, template->capacity, template->count + 1);
    struct piece *piece = &template->pieces[template->count++];
    *piece = (struct piece){.text = text, .length = (size_t)(end - text)};
    return piece;
}

static char *trim(char *text) {
    for (size_t length = strlen(text); length > 0 && isblank((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static const struct parameter *find(const struct space *space, const char *name) {
    size_t index = space_find(space, name);
    return index < space->n_values ? &space->parameters[index] : NULL;
}

/* Splits "name:format", unless a parameter has all of that for its name. */
static char *split_format(const struct space *space, char *inside) {
    char *colon = find(space, inside) ? NULL : strrchr(inside, ':');
    if (!colon)
        return NULL;
    *colon = '\0';
    trim(inside);
    return trim(colon + 1);
}

/* Looks at the braces at `open`, which end the plain text from *plain on. If they start a
 * placeholder, adds it and moves *plain past it. Other double braces, as in a matrix, are text. */
static bool read_braces(struct template *template, const char **plain, const char *open,
                        struct error *error) {
    if (strncmp(open, "{{\"{{\"}}", 8) == 0) {
        add_piece(template, *plain, open + 2);
        *plain = open + 8;
        return true;
    }
    size_t length = strcspn(open + 2, "{}\n");
    if (length > MAX_PLACEHOLDER)
        return true;
    const char *close = open + 2 + length;
    char copy[MAX_PLACEHOLDER + 1] = {0};
    char *name = trim(memcpy(copy, open + 2, length));
    const char *format = split_format(template->space, name);
    const struct parameter *parameter = find(template->space, name);
    if (strncmp(close, "}}", 2) != 0)
        return !parameter || strncmp(close, "},", 2) == 0 ||
               error_set(error, ERROR_USAGE, "{{%s lacks its closing }}", name);
    if (!parameter)
        return !(isalpha((unsigned char)name[0]) || name[0] == '_' || !isascii(name[0])) ||
               error_set(error, ERROR_USAGE, "{{%s}} is not a parameter; %s", name,
                         space_suggest(template->space, name).text);

    struct piece *piece = add_piece(template, *plain, open);
    piece->parameter = parameter;
    *plain = close + 2;
    return !format || field_parse(&piece->field, format, parameter, error);
}

struct template *template_parse(const char *file, const char *text, const struct space *space,
                                struct error *error) {
    struct template *template = NEW(struct template, 1);
    *template = (struct template){.text = text, .space = space};
    const char *plain = text;
    for (const char *open = text; (open = strstr(open, "{{"));) {
        if (!read_braces(template, &plain, open, error) ||
            (template->count > MAX_PLACEHOLDERS &&
             !error_set(error, ERROR_USAGE, "more than %d placeholders", MAX_PLACEHOLDERS))) {
            if (file)
                error_prefix(error, "%s:%zu", file, plain_line(text, open));
            template_free(template);
            return NULL;
        }
        open = plain > open ? plain : open + 1;
    }
    add_piece(template, plain, plain + strlen(plain));
    return template;
}

void template_free(struct template *template) {
    if (template)
        free(template->pieces);
    free(template);
}

bool template_mark_used(const struct template *template, bool *used) {
    bool any = false;
    for (size_t i = 0; i < template->count; i++) {
        const struct parameter *parameter = template->pieces[i].parameter;
        any |= parameter != NULL;
        if (parameter && used)
            used[parameter - template->space->parameters] = true;
    }
    return any;
}

char *template_render(const struct template *template, const double *values, struct error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = true;
    for (size_t i = 0; i < template->count && ok; i++) {
        const struct piece *piece = &template->pieces[i];
        fwrite(piece->text, 1, piece->length, stream);
        ok = !piece->parameter ||
             field_write(&piece->field, piece->parameter,
                         values[piece->parameter - template->space->parameters], stream, error);
    }
    fclose(stream);
    if (ok)
        return text;
    free(text);
    return NULL;
}

void template_show(const struct template *template, const char *rendered, FILE *stream) {
    bool whole = plain_line(rendered, rendered + strlen(rendered)) <= SHOWN_WHOLE;
    const char *source = template->text;
    for (size_t line = 1; *rendered; line++) {
        size_t length = strcspn(rendered, "\n");
        size_t source_length = strcspn(source, "\n");
        if (whole || length != source_length || memcmp(rendered, source, length) != 0)
            fprintf(stream, "%6zu | %.*s\n", line, (int)length, rendered);
        rendered += length + (rendered[length] != '\0');
        source += source_length + (source[source_length] != '\0');
    }
}
