#include "worker/backends/command/template.h"

#include "common/base/memory.h"
#include "worker/backends/command/placeholder.h"
#include "worker/backends/command/plain.h"

#include <string.h>

enum { MAX_PLACEHOLDERS = 1000000, MAX_FORMULAS = 10000, SHOWN_WHOLE = 60 };

/* Plain text, then a value if the placeholder has a parameter. */
struct piece {
    const char *text;
    size_t length;
    struct placeholder placeholder;
};

struct template {
    const char *text;
    struct scope scope;
    size_t count, capacity, n_formulas;
    struct piece *pieces;
};

static struct piece *add_piece(struct template *template, const char *text, const char *end) {
    RESERVE(template->pieces, template->capacity, template->count + 1);
    struct piece *piece = &template->pieces[template->count++];
    *piece = (struct piece){.text = text, .length = (size_t)(end - text)};
    return piece;
}

static bool add_placeholder(struct template *template, const char *plain, const char *open,
                            const char *inside, struct error *error) {
    struct placeholder *placeholder = &add_piece(template, plain, open)->placeholder;
    if (!placeholder_parse(placeholder, inside, &template->scope, error))
        return false;
    template->n_formulas += placeholder->formula != NULL;
    return (template->count <= MAX_PLACEHOLDERS && template->n_formulas <= MAX_FORMULAS) ||
           error_set(error, ERROR_USAGE, "more than the limit of %d placeholders or %d formulas",
                     MAX_PLACEHOLDERS, MAX_FORMULAS);
}

static bool gives_a_parameter(const struct template *template, const char *inside) {
    const struct space *space = template->scope.space;
    struct placeholder placeholder;
    struct error ignored;
    placeholder_parse(&placeholder, inside, &template->scope, &ignored);
    bool gives = placeholder_uses(&placeholder, space, 0, space->n_values);
    placeholder_free(&placeholder);
    return gives;
}

/* Over several lines, it is more likely a block of the simulator's own code. */
static bool is_placeholder(const struct template *template, const char *inside) {
    bool foreign = strchr(inside, '\n') || placeholder_is_matrix_row(inside);
    return !foreign || gives_a_parameter(template, inside);
}

/* Looks at the braces at `open`, which end the plain text from *plain on. If they start a
 * placeholder, adds it and moves *plain past it. The braces of a matrix or of a block of code are
 * text. */
static bool read_braces(struct template *template, const char **plain, const char *open,
                        struct error *error) {
    if (strncmp(open, "{{\"{{\"}}", 8) == 0) {
        add_piece(template, *plain, open + 2);
        *plain = open + 8;
        return true;
    }
    const char *close = open + 2 + strcspn(open + 2, "{}");
    bool closed = strncmp(close, "}}", 2) == 0;
    char *inside = memory_printf("%.*s", (int)(close - open - 2), open + 2);
    bool ok = true;
    if (!closed) {
        inside[strcspn(inside, "\n")] = '\0';
        ok = strncmp(close, "},", 2) == 0 || !gives_a_parameter(template, inside) ||
             error_set(error, ERROR_USAGE, "{{%.200s lacks its closing }}", inside);
    } else if (is_placeholder(template, inside)) {
        ok = add_placeholder(template, *plain, open, inside, error);
        *plain = close + 2;
    }
    free(inside);
    return ok;
}

struct template *template_parse(const char *file, const char *text, const struct space *space,
                                struct error *error) {
    struct template *template = NEW(struct template, 1);
    template->text = text;
    template->scope = (struct scope){space, space->n_values, NEW(const char *, space->n_values)};
    for (size_t i = 0; i < space->n_values; i++)
        template->scope.names[i] = space->parameters[i].name;
    const char *plain = text;
    for (const char *open = text; (open = strstr(open, "{{"));) {
        if (!read_braces(template, &plain, open, error)) {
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
    if (!template)
        return;
    for (size_t i = 0; i < template->count; i++)
        placeholder_free(&template->pieces[i].placeholder);
    free(template->pieces);
    free(template->scope.names);
    free(template);
}

bool template_uses(const struct template *template, size_t first, size_t end) {
    for (size_t i = 0; i < template->count; i++)
        if (placeholder_uses(&template->pieces[i].placeholder, template->scope.space, first, end))
            return true;
    return false;
}

char *template_render(const struct template *template, const double *values, struct error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    bool ok = true;
    for (size_t i = 0; i < template->count && ok; i++) {
        const struct piece *piece = &template->pieces[i];
        fwrite(piece->text, 1, piece->length, stream);
        ok = !piece->placeholder.parameter ||
             placeholder_write(&piece->placeholder, template->scope.space, values, stream, error);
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
