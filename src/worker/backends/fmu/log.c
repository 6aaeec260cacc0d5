#include "worker/backends/fmu/log.h"

#include "common/base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MESSAGE = 4096 };

enum severity { REMARK, WARNING, ERROR };

static struct {
    const struct fmu_description *description;
    bool verbose;
    enum severity severity; /* of the cause */
    bool heading;           /* it only announces the next message */
    char cause[512];
} state;

void fmu_log_reset(const struct fmu_description *description, bool verbose) {
    state.description = description;
    state.verbose = verbose;
    state.severity = REMARK;
    state.cause[0] = '\0';
}

void fmu_log_note_success(void) {
    if (state.severity == WARNING)
        fmu_log_reset(state.description, state.verbose);
}

const char *fmu_log_cause(void) {
    return state.cause;
}

static enum severity severity_of(enum fmi_status status) {
    return status == FMI_OK                                 ? REMARK
           : status == FMI_WARNING || status == FMI_DISCARD ? WARNING
                                                            : ERROR;
}

/* Such as Dymola's "The following error was detected at time: 0". */
static bool is_heading(const char *line) {
    const char *colon = strrchr(line, ':');
    bool ends_in_one_word = colon && colon[1] && !strchr(colon + 2, ' ');
    return colon && (!colon[1] || (ends_in_one_word && strstr(line, "following error")));
}

static void keep_as_cause(const char *message, enum severity severity) {
    size_t length = 0;
    for (; *message && length + 1 < sizeof state.cause; message++)
        if (!isspace((unsigned char)*message))
            state.cause[length++] = *message;
        else if (length > 0 && message[1] && !isspace((unsigned char)message[1]))
            state.cause[length++] = ' ';
    state.cause[length] = '\0';
    state.severity = length > 0 ? severity : REMARK;
    state.heading = is_heading(state.cause);
}

void fmu_log_plain(void *context, enum fmi_status status, const char *category,
                   const char *message) {
    (void)context, (void)category;
    enum severity severity = severity_of(status);
    if (!message || (severity == REMARK && !state.verbose))
        return;
    fprintf(severity == REMARK ? stdout : stderr, "%s\n", message);
    if (severity > state.severity ||
        (severity == state.severity && severity > REMARK && state.heading))
        keep_as_cause(message, severity);
}

/* The variable that a text such as "#r12#" stands for, or NULL. Sets *end past the text. */
static const char *find_referred(const char *text, const char **end) {
    static const char letters[] = "ribs";
    static const enum fmu_type types[] = {FMU_FLOAT64, FMU_INT32, FMU_BOOLEAN, FMU_STRING};
    const char *letter = text[0] == '#' && text[1] ? strchr(letters, text[1]) : NULL;
    if (!letter || !isdigit((unsigned char)text[2]))
        return NULL;
    char *after = NULL;
    unsigned long reference = strtoul(text + 2, &after, 10);
    const struct fmu_list *variables = &state.description->variables;
    for (size_t i = 0; *after == '#' && i < variables->count; i++)
        if (variables->items[i].reference == reference &&
            variables->items[i].type == types[letter - letters]) {
            *end = after + 1;
            return variables->items[i].name;
        }
    return NULL;
}

/* FMI 2.0, section 2.1.5, leaves this to the importer. */
static char *name_variables(const char *message) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    while (*message) {
        const char *name = find_referred(message, &message);
        if (name) {
            fputs(name, stream);
        } else {
            fputc(*message, stream);
            message += strncmp(message, "##", 2) == 0 ? 2 : 1;
        }
    }
    fclose(stream);
    return text;
}

void fmu_log_formatted(void *context, const char *instance, enum fmi_status status,
                       const char *category, const char *format, ...) {
    (void)instance;
    if (!format || (status == FMI_OK && !state.verbose))
        return;
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *named = name_variables(message);
    fmu_log_plain(context, status, category, named);
    free(named);
}
