#include "common/text/complaint.h"

#include "common/base/memory.h"

#include <ctype.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

/* "error: 1e-9" and "max ERROR = 0.1" state a quantity. */
static bool states_number(const char *rest) {
    rest += strspn(rest, " \t:=+-.");
    size_t length = strspn(rest, "0123456789.eEdD+-");
    return isdigit((unsigned char)*rest) &&
           !isalpha((unsigned char)rest[length + strspn(rest + length, " ")]);
}

/* The word counts in capitals, before a colon, between asterisks, or at the start of a sentence. */
static bool marks_error(const char *line, const char *word, size_t length) {
    const char *rest = word + length, *next = rest + strspn(rest, " ");
    if (isalnum((unsigned char)*rest) || *rest == '_' || states_number(rest))
        return false;
    bool first = word == line + strspn(line, " \t*!>-|[%");
    bool capitals = isupper((unsigned char)word[length - 1]);
    return *next == ':' || (first && (*next == '*' || *next == '|')) ||
           (!strchr(rest, '=') && (capitals || (first && strncmp(next, "in ", 3) == 0)));
}

static bool reports_error(const char *line) {
    static const char *const words[] = {"error", "fatal", "severe", "exception"};
    if (strcasestr(line, "warning") || strcasestr(line, "no error") ||
        strcasestr(line, "backtrace"))
        return false;
    for (size_t i = 0; i < LENGTH(words); i++)
        for (const char *at = line; (at = strcasestr(at, words[i])); at++)
            if (marks_error(line, at, strlen(words[i])))
                return true;
    return false;
}

/* Without the blanks around it. */
static char *next_line(const char **text) {
    const char *start = *text + strspn(*text, BLANKS);
    size_t length = strcspn(start, "\r\n");
    *text = start + length;
    while (length > 0 && strchr(BLANKS, start[length - 1]))
        length--;
    return memory_printf("%.*s", (int)length, start);
}

/* OpenFOAM puts its version after the colon. */
static bool is_heading(const char *line) {
    const char *colon = strrchr(line, ':');
    return colon && (!colon[1] || (strncmp(colon, ": (", 3) == 0 && !strpbrk(colon + 3, "(:") &&
                                   line[strlen(line) - 1] == ')'));
}

char *complaint_find(const char *text) {
    while (*text) {
        char *line = next_line(&text);
        if (reports_error(line)) {
            char *sequel = is_heading(line) ? next_line(&text) : NULL;
            char *whole =
                memory_printf("%s%s%s", line, sequel && *sequel ? " " : "", sequel ? sequel : "");
            free(sequel);
            free(line);
            return whole;
        }
        free(line);
    }
    return NULL;
}

bool complaint_is_likely(const char *line) {
    static const char *const stems[] = {
        "fail",     "abort",     "assert",  "diverg",       "cannot",      "can't",    "could not",
        "unable",   "invalid",   "illegal", "no such",      "not found",   "singular", "licen",
        "too many", "too small", "out of",  "not converge", "no converge", "corrupt",  "denied"};
    for (size_t i = 0; i < LENGTH(stems); i++)
        if (strcasestr(line, stems[i]))
            return true;
    return reports_error(line);
}
