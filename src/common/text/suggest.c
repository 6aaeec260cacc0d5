#include "common/text/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COMPARED = 96, MAX_LISTED = 16, SHORT_NAME = 2, LONG_NAME = 8 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits to turn one into the other, where swapping two neighbours is one edit and case is free. */
static size_t distance(const char *a, size_t n, const char *b, size_t m) {
    unsigned char cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            size_t best = i + j;
            if (i && j)
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[n][m];
}

static size_t length_without_number(const char *name, size_t length) {
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

bool suggest_is_slip(const char *word, const char *name) {
    size_t n = strnlen(word, MAX_COMPARED), m = strnlen(name, MAX_COMPARED);
    size_t edits = distance(word, n, name, m);
    bool renumbered =
        distance(word, length_without_number(word, n), name, length_without_number(name, m)) == 0;
    if (edits && (renumbered || (n == m && n <= SHORT_NAME)))
        return false;
    return edits <= (smaller(n, m) >= LONG_NAME ? 2 : 1);
}

const char *suggest_nearest(const char *word, size_t n_names, const char *const *names) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    size_t n = strnlen(word, MAX_COMPARED);
    for (size_t i = 0; i < n_names; i++) {
        size_t m = strnlen(names[i], MAX_COMPARED);
        size_t edits = distance(word, n, names[i], m);
        bool contained =
            smaller(n, m) >= 3 && (strcasestr(word, names[i]) || strcasestr(names[i], word));
        bool same_start = smaller(n, m) >= 6 && strncasecmp(word, names[i], 6) == 0;
        if (edits < least && (3 * edits <= (n > m ? n : m) || contained || same_start)) {
            least = edits;
            nearest = names[i];
        }
    }
    return nearest;
}

struct suggestion suggest(const char *word, size_t n_names, const char *const *names) {
    struct suggestion result = {"there are none to choose from"};
    const char *nearest = suggest_nearest(word, n_names, names);
    if (nearest) {
        snprintf(result.text, sizeof result.text, "did you mean \"%s\"?", nearest);
        return result;
    }
    size_t used = 0;
    for (size_t i = 0; i < n_names && i <= MAX_LISTED && used < sizeof result.text; i++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%s",
                                 i ? ", " : "use one of ", i < MAX_LISTED ? names[i] : "...");
    return result;
}
