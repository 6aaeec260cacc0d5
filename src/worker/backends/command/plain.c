#include "worker/backends/command/plain.h"

#include <ctype.h>
#include <string.h>

bool plain_make(char *text, size_t *size, struct error *error) {
    if (*size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
        return error_set(error, ERROR_USAGE, "the text is UTF-16; it must be UTF-8 or ASCII");
    size_t length = 0;
    text[*size] = '\0';
    for (size_t i = strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0; i < *size; i++)
        if (text[i] != '\r' || text[i + 1] != '\n')
            text[length++] = text[i] == '\r' ? '\n' : text[i] ? text[i] : ' ';
    text[length] = '\0';
    *size = length;
    return true;
}

/* ECMA-48, 5.4: ESC, "[", parameters, and a final letter. */
void plain_drop_colours(char *text, size_t *size) {
    char *kept = strchrnul(text, '\033');
    for (const char *at = kept; *at;) {
        size_t last = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789:;?") : 0;
        if (last && isalpha((unsigned char)at[last]))
            at += last + 1;
        else
            *kept++ = *at++;
    }
    *kept = '\0';
    *size = (size_t)(kept - text);
}

size_t plain_line(const char *text, const char *place) {
    size_t line = 1;
    for (; (text = memchr(text, '\n', (size_t)(place - text))); text++)
        line++;
    return line;
}
