#include "master/console.h"

#include "common/base/memory.h"
#include "common/display/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LAUNCHER_LEVELS = 2 };
static const double live_interval = 0.25;
/* A log's lines are spaced by a quarter of the time run so far, within these bounds. */
static const double shortest_log_interval = 2, longest_log_interval = 600;

/* Launchers pass on whole lines only, so the live line ends like any other and is then erased. */
static atomic_bool line_is_shown;

static void erase_line(void) {
    if (line_is_shown)
        fputs("\033[A\r\033[K", stderr);
    line_is_shown = false;
}

/* Under a launcher, standard error is a pipe to it. What counts is where the launcher's goes. */
static bool reaches_terminal(void) {
    if (isatty(STDERR_FILENO))
        return true;
    long process = getppid();
    for (int level = 0; level < MOST_LAUNCHER_LEVELS; level++) {
        char path[64], line[256] = "", target[32] = "";
        snprintf(path, sizeof path, "/proc/%ld/stat", process);
        FILE *file = fopen(path, "re");
        const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
        if (file)
            fclose(file);
        snprintf(path, sizeof path, "/proc/%ld/fd/2", process);
        if (strstr(line, "(mpirun") || strstr(line, "(mpiexec") || strstr(line, "(orterun") ||
            strstr(line, "(prterun"))
            return readlink(path, target, sizeof target - 1) > 0 &&
                   (strstr(target, "/dev/pts/") || strstr(target, "/dev/tty"));
        process = name_end ? strtol(name_end + strlen(") S"), NULL, 10) : 0;
    }
    return false;
}

struct progress_line progress_line_start(double now, size_t evaluations) {
    const char *terminal = getenv("TERM");
    bool live = reaches_terminal() && !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct progress_line){live, now, now + (live ? 0 : shortest_log_interval), evaluations};
}

static void print_rate(FILE *line, double rate) {
    if (rate >= 1)
        fprintf(line, ", %.*f/s", rate < 10, rate);
    else if (rate >= 1.0 / 60)
        fprintf(line, ", %.1f/min", rate * 60);
    else
        fprintf(line, ", %.1f/h", rate * 3600);
}

static void print_figures(FILE *line, double rate, const struct progress_figures *figures) {
    fprintf(line, "%zu/%zu evaluations", figures->evaluations, figures->budget);
    if (rate > 0) {
        double left = fmin(((double)figures->budget - (double)figures->evaluations) / rate,
                           figures->time_left);
        print_rate(line, rate);
        fprintf(line, ", %s%s left", figures->may_end_early ? "up to " : "",
                text_duration(ceil(fmax(left, 1))).text);
    }
    if (!isnan(figures->best))
        fprintf(line, ", best %.6g", figures->best);
    fprintf(line, ", %zu %s, %zu failed, %zu/%zu busy", figures->optima,
            figures->optima == 1 ? "optimum" : "optima", figures->failures, figures->busy,
            figures->workers);
    char *parts[] = {outlook_brief(&figures->outlook), outlook_finds(&figures->outlook)};
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (*parts[i])
            fprintf(line, "; %s", parts[i]);
        free(parts[i]);
    }
}

void progress_line_show(struct progress_line *progress, double now,
                        const struct progress_figures *figures) {
    if (now < progress->next)
        return;
    double elapsed = now - progress->start;
    progress->next = now + (progress->live ? live_interval
                                           : fmin(fmax(elapsed / 4, shortest_log_interval),
                                                  longest_log_interval));
    char text[256] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    print_figures(line, (double)(figures->evaluations - progress->first_evaluations) / elapsed,
                  figures);
    fclose(line);
    erase_line();
    /* Without wrapping, a narrow terminal cannot turn the line into two. */
    if (progress->live)
        fprintf(stderr, "\r\033[?7l%s\033[?7h\n", text);
    else
        fprintf(stderr, "[%s] %s\n", text_duration(elapsed).text, text);
    line_is_shown = progress->live;
}

void console_note(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    erase_line();
    text_print(stderr, "mmopt: %s\n", text);
}
