#include "common/config/secrets.h"

#include "common/base/codec.h"
#include "common/base/memory.h"
#include "common/config/sections.h"
#include "common/config/toml.h"

#include <string.h>

/* A shorter value, such as a thread count, would be found all over a message. */
enum { SHORTEST_SECRET = 6 };
/* This much of a value counts as the value, since messages cut long texts short. */
enum { TELLING_PREFIX = 32 };

static const char table_name[] = "environment";

static const struct config_node *child(const struct config_node *table, const char *key) {
    size_t index = table ? node_index(table, key) : 0;
    return table && index < table->count ? table->items[index] : NULL;
}

static const struct config_node *find_environment(const struct config_node *root) {
    return child(child(root, "simulator"), table_name);
}

/* Messages hold single lines, so each line of a value counts on its own. */
static void remember(struct secrets *secrets, const char *value) {
    while (value && *value) {
        size_t length = strcspn(value, "\r\n");
        if (length >= SHORTEST_SECRET) {
            RESERVE(secrets->values, secrets->capacity, secrets->count + 1);
            secrets->values[secrets->count++] = memory_printf("%.*s", (int)length, value);
        }
        value += length + strspn(value + length, "\r\n");
    }
}

/* Copies a TOML text piece by piece, in the order written. */
struct masker {
    struct secrets *secrets;
    struct toml_cursor cursor;
    const char *copied;
    struct codec out;
};

static void append(struct masker *masker, const char *text, size_t length) {
    codec_bytes(&masker->out, (char *)text, length);
}

/* Only a config that is refused has anything but values among the variables. */
static void mask_values(struct masker *masker, const struct config_node *node) {
    for (size_t i = 0; i < node->count; i++)
        mask_values(masker, node->items[i]);
    size_t length = 0;
    const char *value = toml_find_value(&masker->cursor, node, &length);
    if (!value)
        return;
    remember(masker->secrets, node->text);
    static const char quoted[] = "\"" SECRET_MASK "\"";
    append(masker, masker->copied, (size_t)(value - masker->copied));
    append(masker, quoted, strlen(quoted));
    masker->copied = value + length;
}

static void mask_toml(char **text, struct secrets *secrets) {
    struct error ignored;
    struct config_node *root = toml_parse("", *text, &ignored);
    const struct config_node *environment = find_environment(root);
    if (environment) {
        struct masker masker = {secrets, toml_cursor_at_start(*text), *text, codec_saver()};
        mask_values(&masker, environment);
        append(&masker, masker.copied, strlen(masker.copied) + 1);
        free(*text);
        *text = (char *)masker.out.output;
    }
    node_free(root);
}

/* An override that sets a whole table is TOML. Any other may be plain text. */
static void mask_override(char **override, struct secrets *secrets) {
    struct config_node *root = node_new(NODE_TABLE, NULL, 0);
    struct error ignored;
    const struct config_node *value = override_apply(root, *override, &ignored);
    bool concerned = value && find_environment(root);
    if (concerned && value->kind == NODE_TABLE) {
        mask_toml(override, secrets);
    } else if (concerned) {
        remember(secrets, value->text);
        char *masked =
            memory_printf("%.*s=" SECRET_MASK, (int)override_key_length(*override), *override);
        free(*override);
        *override = masked;
    }
    node_free(root);
}

struct secrets secrets_extract(struct config_source *source) {
    struct secrets secrets = {0};
    mask_toml(&source->text, &secrets);
    for (size_t i = 0; i < source->n_overrides; i++)
        mask_override(&source->overrides[i], &secrets);
    return secrets;
}

/* The length of the longest secret that the text starts with, or 0. */
static size_t match(const struct secrets *secrets, const char *text) {
    size_t longest = 0;
    for (size_t i = 0; i < secrets->count; i++) {
        const char *value = secrets->values[i];
        size_t length = 0;
        while (value[length] && value[length] == text[length])
            length++;
        bool cut_short = length >= TELLING_PREFIX || (!text[length] && length >= SHORTEST_SECRET);
        if ((!value[length] || cut_short) && length > longest)
            longest = length;
    }
    return longest;
}

void secrets_mask(const struct secrets *secrets, char *message) {
    char *end = message;
    while (*message) {
        size_t length = match(secrets, message);
        if (length)
            end = mempcpy(end, SECRET_MASK, strlen(SECRET_MASK));
        else
            *end++ = *message;
        message += length ? length : 1;
    }
    *end = '\0';
}

void secrets_free(struct secrets *secrets) {
    for (size_t i = 0; i < secrets->count; i++)
        free(secrets->values[i]);
    free(secrets->values);
    *secrets = (struct secrets){0};
}

bool secrets_check(const struct config_node *root, struct error *error) {
    const struct config_node *environment = find_environment(root);
    if (environment && environment->kind != NODE_TABLE)
        return node_fail(environment, error, "must be a table, as in { NAME = \"value\" }");
    for (size_t i = 0; environment && i < environment->count; i++)
        if (!environment->items[i]->text)
            return node_fail(environment->items[i], error, "must be text in \"quotes\"");
    return true;
}

/* Whether this line, or the heading of the table that it is in, names the environment. */
static bool may_set_variable(const char *text, size_t number) {
    bool in_table = false, named = false;
    for (; number > 0 && *text; number--) {
        size_t length = strcspn(text, "\n");
        named = memmem(text, length, table_name, strlen(table_name)) != NULL;
        if (text[strspn(text, " \t")] == '[')
            in_table = named;
        text += length + (text[length] != '\0');
    }
    return in_table || named;
}

void secrets_mask_syntax_error(const struct config_source *source, struct error *error) {
    size_t place = strnlen(source->path, sizeof error->message - 2) + 1;
    size_t line = strtoul(error->message + place, NULL, 10);
    if (may_set_variable(source->text, line))
        error_set(error, ERROR_USAGE,
                  "%s:%zu: not valid TOML; the line is not shown, as it may hold a secret.\n"
                  "Write each value in straight \"quotes\", give each name once, and keep a table "
                  "in { braces } on one line.",
                  source->path, line);
}

size_t secrets_public_length(const char *override) {
    const char *found = strstr(override, table_name);
    return found ? (size_t)(found - override) + strlen(table_name) : strlen(override);
}
