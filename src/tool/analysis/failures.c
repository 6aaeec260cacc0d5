#include "tool/analysis/failures.h"

#include "common/base/memory.h"

#include <ctype.h>
#include <string.h>

/* Failures with one status and one stored message. */
struct variant {
    size_t count, first;
    char *pattern;
};

static bool names_a_cause(const char *message, const char *number) {
    static const char *const words[] = {"status ", "code ", "signal ", "returned ", "error "};
    for (size_t i = 0; i < LENGTH(words); i++) {
        size_t length = strlen(words[i]);
        if ((size_t)(number - message) >= length && !strncasecmp(number - length, words[i], length))
            return true;
    }
    return false;
}

/* The status, then the message with '#' for each number that is incidental. */
static char *make_pattern(uint8_t status, const char *message) {
    char *pattern = NEW(char, strlen(message) + 2), *end = pattern;
    *end++ = (char)('0' + status);
    for (const char *next = message; *next;) {
        size_t length = *next == '-';
        bool in_word = next > message && (isalnum((unsigned char)next[-1]) || next[-1] == '_');
        if (in_word || !isdigit((unsigned char)next[length])) {
            *end++ = *next++;
            continue;
        }
        char *after;
        strtod(next, &after);
        if (names_a_cause(message, next))
            end = mempcpy(end, next, (size_t)(after - next));
        else
            *end++ = '#';
        next = after;
    }
    return pattern;
}

static int compare_variants(const void *left, const void *right) {
    const struct variant *first = left, *second = right;
    int order = strcmp(first->pattern, second->pattern);
    return order ? order : (first->first > second->first) - (first->first < second->first);
}

static int compare_causes(const void *left, const void *right) {
    const struct failure_cause *first = left, *second = right;
    if (first->count != second->count)
        return first->count < second->count ? 1 : -1;
    return (first->first > second->first) - (first->first < second->first);
}

static size_t find_variants(const struct sample_table *samples, size_t n_rows, const size_t *rows,
                            struct variant **variants) {
    size_t count = 0, capacity = 0;
    size_t *latest = NEW(size_t, samples->n_messages + 1); /* 1 + each message's last variant */
    RESERVE(*variants, capacity, 1);
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = rows[i];
        uint8_t status = samples->status[row];
        if (status == SAMPLE_OK)
            continue;
        size_t *place = &latest[samples->message[row] + 1];
        if (!*place || samples->status[(*variants)[*place - 1].first] != status) {
            const char *message = samples_at(samples, row).message;
            RESERVE(*variants, capacity, count + 1);
            (*variants)[count++] = (struct variant){0, row, make_pattern(status, message)};
            *place = count;
        }
        (*variants)[*place - 1].count++;
    }
    free(latest);
    return count;
}

size_t failures_group(const struct sample_table *samples, size_t n_rows, const size_t *rows,
                      struct failure_cause **causes) {
    struct variant *variants = NULL;
    size_t n_variants = find_variants(samples, n_rows, rows, &variants), count = 0;
    qsort(variants, n_variants, sizeof *variants, compare_variants);
    *causes = NEW(struct failure_cause, n_variants);
    for (size_t i = 0, leader = 0; i < n_variants; i++) {
        if (!i || strcmp(variants[i].pattern, variants[leader].pattern) != 0) {
            leader = i;
            (*causes)[count++].first = variants[i].first;
        }
        (*causes)[count - 1].count += variants[i].count;
    }
    for (size_t i = 0; i < n_variants; i++)
        free(variants[i].pattern);
    free(variants);
    qsort(*causes, count, sizeof **causes, compare_causes);
    return count;
}
