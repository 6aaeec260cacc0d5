#include "worker/backends/command/session.h"

#include "common/base/memory.h"
#include "worker/backends/command/field.h"
#include "worker/backends/system/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LINE = 16 << 20, CHUNK = 1 << 16 };

bool session_start(struct session *session, const struct program *program, FILE *trace,
                   struct error *error) {
    int replies[2];
    if (pipe2(session->requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0)
        return error_set(error, ERROR_RUNTIME, "cannot open a pipe: %s", strerror(errno));
    session->replies = replies[0];
    session->missed = false;
    session->pid = program_start(program, NULL, session->requests[0], replies[1], trace, error);
    session->leaks.pid = session->pid;
    close(replies[1]);
    if (!session->pid)
        session_end(session);
    return session->pid != 0;
}

void session_end(struct session *session) {
    if (!session->replies)
        return;
    close(session->requests[0]);
    close(session->requests[1]);
    if (session->pid)
        process_wait(session->pid, 3, NULL); /* time to hand back a licence */
    process_kill_descendants();
    close(session->replies);
    free(session->buffer);
    *session = (struct session){0};
}

bool session_running(struct session *session) {
    if (session->pid && waitpid(session->pid, NULL, WNOHANG) != 0)
        session->pid = 0;
    if (!session->pid)
        session_end(session);
    return session->pid != 0;
}

static void write_json_text(const char *text, FILE *stream) {
    const char *special = text;
    while (*special && *special != '"' && *special != '\\' && !iscntrl((unsigned char)*special))
        special++;
    if (!*special) { /* the usual case, at a tenth of the library's cost */
        fputc('"', stream);
        fputs(text, stream);
        fputc('"', stream);
        return;
    }
    json_t *string = json_string(text);
    json_dumpf(string, stream, JSON_ENCODE_ANY);
    json_decref(string);
}

char *session_request(const struct space *space, const double *values) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        const char *label = parameter_label(parameter, values[i]);
        struct error never;
        fputs(i ? ", " : "{", stream);
        write_json_text(parameter->name, stream);
        fputs(": ", stream);
        if (label)
            write_json_text(label, stream);
        else
            field_write(&(struct field){0}, parameter, values[i], stream, &never);
    }
    fputc('}', stream);
    fclose(stream);
    return text;
}

/* Reads what arrives within this time. Returns its size, or -1 at the end of the output. */
static ssize_t receive(struct session *session, int milliseconds) {
    if (poll(&(struct pollfd){session->replies, POLLIN, 0}, 1, milliseconds) <= 0)
        return 0;
    if (session->start > 0) {
        session->end -= session->start;
        memmove(session->buffer, session->buffer + session->start, session->end);
        session->start = 0;
    }
    RESERVE(session->buffer, session->capacity, session->end + CHUNK);
    ssize_t got = read(session->replies, session->buffer + session->end, CHUNK);
    session->end += got > 0 ? (size_t)got : 0;
    return got > 0 ? got : -1;
}

static char *next_line(struct session *session) {
    if (session->start == session->end)
        return NULL;
    char *line = session->buffer + session->start;
    char *end = memchr(line, '\n', session->end - session->start);
    if (!end)
        return NULL;
    session->start += (size_t)(end - line) + 1;
    *end = '\0';
    if (end > line && end[-1] == '\r')
        end[-1] = '\0';
    return line + strspn(line, " \t");
}

static bool is_word(const char *line, const char *word) {
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && (!line[length] || line[length] == ':');
}

/* Bare numbers count, so that they get an error instead of a wait without end. */
static bool is_reply(const char *line) {
    const char *after_word = line + strcspn(line, " \t=");
    return line[0] == '{' || strcmp(line, "done") == 0 || is_word(line, "failed") ||
           (after_word > line && after_word[strspn(after_word, " \t")] == '=') ||
           (strpbrk(line, "0123456789") && !line[strspn(line, "0123456789+-.eE,; \t")]);
}

/* Passes on the lines before the next reply, and returns that. */
static char *next_reply(struct session *session) {
    char *line = NULL;
    while ((line = next_line(session)) && !(session->ready && is_reply(line)))
        puts(line);
    return line;
}

static bool request_is_unread(const struct session *session) {
    int unread = 0;
    return ioctl(session->requests[0], FIONREAD, &unread) == 0 && unread > 0;
}

static enum sample_status give_up(struct session *session, const char *why,
                                  struct evaluation *evaluation) {
    error_set(&evaluation->error, ERROR_RUNTIME, "%s", why);
    if (session->pid)
        kill(session->pid, SIGKILL);
    session_end(session);
    return SAMPLE_FAILED;
}

static enum sample_status bury(struct session *session, int wait_status,
                               struct evaluation *evaluation) {
    enum sample_status status = process_judge(wait_status, &evaluation->signal, &evaluation->error);
    error_prefix(&evaluation->error, "the program gave no reply");
    if (session->end > session->start)
        fwrite(session->buffer + session->start, 1, session->end - session->start, stdout);
    bool missed = request_is_unread(session);
    session->pid = 0;
    session_end(session);
    session->missed = missed;
    return status;
}

/* Waits for a reply or, if the program is starting, until it has read what it was sent. */
static enum sample_status await(struct session *session, char **reply,
                                struct evaluation *evaluation) {
    for (;;) {
        bool started = !session->ready && !request_is_unread(session);
        ssize_t got = receive(session, session->ready ? 50 : started ? 0 : 2);
        *reply = next_reply(session);
        if (*reply || (started && got == 0))
            return SAMPLE_OK;
        if (session->end - session->start > MAX_LINE)
            return give_up(session, "the program printed a line of more than 16 MiB", evaluation);
        int wait_status = 0;
        if (got <= 0 && process_wait(session->pid, got < 0 ? 1 : 0, &wait_status)) {
            while (receive(session, 0) > 0 && session->end < MAX_LINE)
                continue;
            session->pid = 0;
            *reply = next_reply(session); /* it may have replied and ended just now */
            return *reply && wait_status == 0 ? SAMPLE_OK : bury(session, wait_status, evaluation);
        }
        if (got < 0)
            return give_up(session, "the program closed its standard output", evaluation);
    }
}

static enum sample_status send_and_await(struct session *session, const char *text, size_t size,
                                         char **reply, struct evaluation *evaluation) {
    if (write(session->requests[1], text, size) != (ssize_t)size)
        return give_up(session, "the request could not be sent", evaluation);
    return await(session, reply, evaluation);
}

/* A first request goes in two parts. Once the program has read one byte it has started, and what
 * it printed until then is surely a banner, whatever it looks like. */
static enum sample_status exchange(struct session *session, const char *line,
                                   const struct workplace *workplace, char **reply,
                                   struct evaluation *evaluation) {
    if (!session->ready) {
        workplace->set_starting(true);
        enum sample_status status = send_and_await(session, line++, 1, reply, evaluation);
        workplace->set_starting(false);
        if (status != SAMPLE_OK)
            return status;
        session->ready = true;
        session->start = session->end; /* a prompt */
    }
    return send_and_await(session, line, strlen(line), reply, evaluation);
}

enum sample_status session_ask(struct session *session, const char *request,
                               const struct workplace *workplace, char **reply,
                               struct evaluation *evaluation) {
    static const char twice[] = "the program printed two replies to one request; print a single "
                                "line, and send all else to standard error";
    receive(session, 0);
    if (next_reply(session))
        return give_up(session, twice, evaluation);
    char *line = memory_printf("%s\n", request);
    enum sample_status status = exchange(session, line, workplace, reply, evaluation);
    free(line);
    if (status != SAMPLE_OK || !*reply)
        return status;
    puts(*reply);
    if (next_reply(session) || request_is_unread(session))
        return give_up(session, twice, evaluation);
    if (is_word(*reply, "failed")) {
        error_set(&evaluation->error, ERROR_RUNTIME, "%s", *reply);
        return SAMPLE_FAILED;
    }
    return SAMPLE_OK;
}
