#include "tool/analysis/failures.h"

#include "common/base/memory.h"
#include "common/text/complaint.h"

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

/* Such as "exited with status 1" or "the plugin returned 3", which leaves the cause to the
 * simulator's words. */
static bool ends_with_a_code(const char *message) {
    const char *number = strrchr(message, ' ');
    return number && number[1] && !number[1 + strspn(number + 1, "-0123456789")] &&
           names_a_cause(message, number + 1);
}

/* Cuts off the last line that the simulator printed, unless it may be the cause. */
static void drop_chatter(char *message, uint8_t status) {
    static const char introduction[] = "; it said: ";
    char *said = strstr(message, introduction);
    if (!said)
        return;
    *said = '\0';
    bool unexplained = status == SAMPLE_FAILED && ends_with_a_code(message) &&
                       !strstr(message, COMPLAINT_INTRODUCTION);
    if (unexplained ||
        (status != SAMPLE_TIMEOUT && complaint_is_likely(said + strlen(introduction))))
        *said = introduction[0];
}

/* The length of the number or absolute path that starts here, or 0. */
static size_t incidental_length(const char *message, const char *next) {
    if (next > message && (isalnum((unsigned char)next[-1]) || strchr("_/", next[-1])))
        return 0;
    if (*next == '/') { /* its folders differ from run to run, but its last name says something */
        const char *slash = memrchr(next, '/', strcspn(next, " "));
        return (size_t)(slash - next);
    }
    char *after = NULL;
    strtod(next, &after);
    bool numeral = isdigit((unsigned char)next[*next == '-']);
    return numeral || (!isspace((unsigned char)*next) && !isalpha((unsigned char)*after))
               ? (size_t)(after - next)
               : 0;
}

/* The status, then the cause with '#' for whatever is incidental, and with single blanks. */
static char *make_pattern(uint8_t status, const char *whole_message) {
    char *message = memory_printf("%s", whole_message);
    drop_chatter(message, status);
    char *pattern = NEW(char, strlen(message) + 2), *end = pattern;
    *end++ = (char)('0' + status);
    for (const char *next = message; *next;) {
        size_t length = incidental_length(message, next);
        if (length > 0 && (strspn(next, "-0123456789") < length || !names_a_cause(message, next)))
            *end++ = '#';
        else if (*next != ' ' || next[1] != ' ')
            end = mempcpy(end, next, length ? length : 1);
        next += length ? length : 1;
    }
    free(message);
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
