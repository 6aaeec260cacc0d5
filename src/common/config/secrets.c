#include "common/config/secrets.h"

#include "common/base/codec.h"
#include "common/base/memory.h"
#include "common/config/sections.h"
#include "common/config/toml.h"

#include <ctype.h>
#include <stdio.h>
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

/* Replaces the text with its masked copy. */
static void finish(struct masker *masker, char **text) {
    append(masker, masker->copied, strlen(masker->copied) + 1);
    free(*text);
    *text = (char *)masker->out.output;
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

/* The length of the TOML string that starts here. */
static size_t string_length(const char *text) {
    size_t quotes = text[1] == *text && text[2] == *text ? 3 : 1, at = quotes;
    while (text[at] && strncmp(text + at, text, quotes) != 0)
        at += *text == '"' && text[at] == '\\' && text[at + 1] ? 2 : 1;
    while (text[at] == *text) /* a long string may end with quotes of its own */
        at++;
    return at;
}

static bool names_table(const char *line) {
    return memmem(line, strcspn(line, "\n"), table_name, strlen(table_name)) != NULL;
}

/* Whether the lines after this one are under the environment's heading, even one in a comment. */
static bool leads_into_table(const char *line, bool in_table) {
    if (line[strspn(line, " \t")] == '[')
        return names_table(line);
    return in_table || (line[strspn(line, " \t#")] == '[' && names_table(line));
}

/* An earlier token is often kept as a comment beside the present one. */
static void mask_comments(char **text) {
    struct masker masker = {.copied = *text, .out = codec_saver()};
    bool in_table = false;
    for (const char *at = *text; *at; at += *at != '\0') {
        in_table = leads_into_table(at, in_table);
        bool concerned = in_table || names_table(at);
        while (*(at += strcspn(at, "\"'#\n")) == '"' || *at == '\'')
            at += string_length(at);
        const char *value = at + strcspn(at, "=\"\n");
        if (concerned && *value && *value != '\n') {
            append(&masker, masker.copied, (size_t)(value - masker.copied));
            append(&masker, SECRET_MASK, strlen(SECRET_MASK));
            masker.copied = value + strcspn(value, "\r\n");
        }
        at = strchrnul(at, '\n');
    }
    finish(&masker, text);
}

static void mask_toml(char **text, struct secrets *secrets) {
    struct error ignored;
    struct config_node *root = toml_parse("", *text, &ignored);
    const struct config_node *environment = find_environment(root);
    if (environment) {
        struct masker masker = {secrets, toml_cursor_at_start(*text), *text, codec_saver()};
        mask_values(&masker, environment);
        finish(&masker, text);
    }
    mask_comments(text);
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

/* How many bytes at the start of the text spell this one as a quoted string or a URL does, or 0. */
static size_t escape_length(char byte, const char *text) {
    if (*text == '\\')
        return ispunct((unsigned char)byte) && text[1] == byte ? 2 : 0;
    char code[sizeof "%00"];
    if (*text != '%')
        return 0;
    snprintf(code, sizeof code, "%%%02x", (unsigned char)byte);
    return strncasecmp(text, code, strlen(code)) == 0 ? strlen(code) : 0;
}

/* What follows where a message has cut a text short. */
static bool is_cut(const char *text) {
    return strchr("\";\n", *text) || strncmp(text, "...", 3) == 0;
}

/* The length of the value's echo, whole or cut short, that the text starts with, or 0. */
static size_t echo_length(const char *value, const char *text, bool escaped) {
    size_t matched = 0, length = 0;
    for (; value[matched]; matched++) {
        size_t escape = escaped ? escape_length(value[matched], text + length) : 0;
        if (!escape && value[matched] != text[length])
            break;
        length += escape ? escape : 1;
    }
    bool telling = !value[matched] || matched >= TELLING_PREFIX ||
                   (matched >= SHORTEST_SECRET && is_cut(text + length));
    return telling ? length : 0;
}

/* The length of the longest secret that the text starts with, or 0. */
static size_t match(const struct secrets *secrets, const char *text) {
    size_t longest = 0;
    for (size_t i = 0; i < secrets->count; i++)
        for (int escaped = 0; escaped < 2; escaped++) {
            size_t length = echo_length(secrets->values[i], text, escaped);
            longest = length > longest ? length : longest;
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
        named = names_table(text);
        in_table = leads_into_table(text, in_table);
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
