#include "worker/backends/system/capture.h"

#include "common/base/memory.h"
#include "common/display/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TAIL_BYTES = 8192, SHOWN_LINES = 30 };

int capture_create(void) {
    int file = memfd_create("simulator", MFD_CLOEXEC);
    if (file >= 0)
        fcntl(file, F_SETFL, O_APPEND);
    return file;
}

size_t capture_size(int file) {
    off_t size = lseek(file, 0, SEEK_END);
    return size > 0 ? (size_t)size : 0;
}

void capture_clear(int file) {
    if (capture_size(file) > 0 && ftruncate(file, 0) == 0)
        lseek(file, 0, SEEK_SET);
}

char *capture_tail(int file, size_t limit) {
    size_t size = capture_size(file);
    size_t length = size < limit ? size : limit;
    char *text = NEW(char, length + 1);
    ssize_t got = pread(file, text, length, (off_t)(size - length));
    for (ssize_t i = 0; i < got; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    return text;
}

char *capture_masked_tail(int file, size_t limit, const struct secrets *secrets) {
    char *text = capture_tail(file, limit);
    secrets_mask(secrets, text);
    return text;
}

static bool says_something(const char *line) {
    if (line[0] == '#' || line[0] == '\t' || strcasestr(line, "backtrace"))
        return false;
    for (; *line; line++)
        if (isalnum((unsigned char)*line) || !isascii(*line))
            return true;
    return false;
}

char *capture_last_words(int file) {
    char *text = capture_tail(file, TAIL_BYTES);
    const char *last = "";
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\r\n"));)
        if (says_something(line))
            last = line + strspn(line, " |"); /* OpenModelica draws bars before its lines */
    size_t length = strlen(last);
    while (length > 0 && isblank((unsigned char)last[length - 1]))
        length--;
    char *words = memory_printf("%.*s", (int)length, last);
    free(text);
    return words;
}

void capture_show(int file, const char *heading, const struct secrets *secrets, FILE *stream) {
    char *text = capture_masked_tail(file, TAIL_BYTES, secrets);
    size_t length = strlen(text);
    char *start = text + length;
    for (int lines = 0; start > text && (start[-1] != '\n' || ++lines <= SHOWN_LINES);)
        start--;
    if (length > 0)
        fprintf(stream, "%s%s:\n", heading,
                start > text || capture_size(file) > TAIL_BYTES ? ", its end" : "");
    while (start && *start) {
        const char *line = strsep(&start, "\n");
        text_print(stream, "  | %.*s\n", (int)strcspn(line, "\r"), line);
    }
    free(text);
}
