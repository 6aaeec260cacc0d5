/* `mmopt stop`: ends a live run in a state that resumes. */
#include "common/archive/archive.h"
#include "common/base/clock.h"
#include "common/display/text.h"
#include "tool/command.h"

static const double poll_interval = 0.05;

static bool stop(const struct arguments *arguments, struct error *error) {
    const char *path = arguments->operands[0];
    if (!archive_request_stop(path, error))
        return false;
    bool wait = arguments_flag(arguments, "wait");
    while (wait && archive_is_live(path))
        clock_sleep(poll_interval);
    text_print(stderr, "mmopt: the run on %s %s\n", path,
               wait ? "has stopped" : "was asked to stop");
    return true;
}

const struct command stop_command = {
    .name = "stop",
    .operands = "ARCHIVE",
    .summary = "Stop a live run; the command that started it goes on from there",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const struct command_option[]){
            {"wait", NULL, "return only once the run has saved and ended", false}, {0}},
    .run = stop,
};
