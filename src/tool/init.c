/* `mmopt init`: writes a starter config. */
#include "common/display/text.h"
#include "tool/command.h"

#include <errno.h>
#include <string.h>

static const char starter[] =
    "# This config runs as it is, and finds the four minima of Himmelblau's function.\n"
    "# Replace the parameters, the simulator and the objective with your own.\n"
    "# Paths are relative to this file.\n"
    "\n"
    "[run]\n"
    "# stop_when = \"settled\"         # the default; or e.g. \"settled || objective <= 0.01\"\n"
    "# max_evaluations = 2000        # over all launches; without stop_when, all are spent\n"
    "# max_time = \"11h30m\"           # for one launch; the same command then goes on\n"
    "# archive = \"run.h5\"            # default: this file's name with .h5\n"
    "# seed = 1\n"
    "# start_from = [\"known.csv\"]    # points or results that you have, or an earlier archive\n"
    "\n"
    "[parameters]                    # the order here is the order everywhere\n"
    "x = { min = -6, max = 6, start = 1 }\n"
    "y = { min = -6, max = 6, start = 1 }\n"
    "# gain = { min = 1e-3, max = 10, scale = \"log\" }\n"
    "# teeth = { min = 18, max = 40, step = 1 }\n"
    "# oil = { choices = [\"5W30\", \"10W40\"] }\n"
    "# pressure = { min = 0, max = 12, unit = \"bar\", count = 4 }   # pressure1 to pressure4\n"
    "# mass = 1450                   # fixed\n"
    "\n"
    "[simulator]\n"
    "backend = \"formula\"             # no simulator: the objective uses the parameters alone\n"
    "# A program that prints lines such as `jerk = 7.5`:\n"
    "#   backend = \"command\"\n"
    "#   command = [\"./simulate\", \"{{x}}\", \"{{y}}\"]\n"
    "#   outputs = [\"jerk\", \"shift_time\"]\n"
    "#   timeout = \"30s\"\n"
    "# A shared library that implements mmopt/simulator.h:\n"
    "#   backend = \"plugin\"\n"
    "#   library = \"./libmodel.so\"\n"
    "#   outputs = [\"jerk\", \"shift_time\"]\n"
    "# For input templates, result files and FMUs, see docs/simulators.md.\n"
    "\n"
    "[objective]                     # exactly one of maximize, minimize and targets\n"
    "minimize = \"(x^2 + y - 11)^2 + (x + y^2 - 7)^2\"\n"
    "# targets = { jerk = { value = 0 }, shift_time = { value = 0.35, weight = 4 } }\n"
    "# constraints = [\"x + y <= 8\", \"jerk <= 10\"]\n"
    "\n"
    "[search]\n"
    "# By default an optimum is wanted if it is within 0.15 of the span from the best objective "
    "to\n"
    "# the median of the exploration samples, and also among the best 15% of those samples.\n"
    "# within = 0.3                  # of the span alone; 0: ties with the best; inf: every "
    "optimum\n"
    "# By default each optimum is refined to about a millionth of its own objective.\n"
    "# tolerance = 1e-3              # in the objective's units\n";

static bool run_init(const struct arguments *arguments, struct error *error) {
    const char *path = arguments->n_operands ? arguments->operands[0] : "config.toml";
    if (strcmp(path, "-") == 0) {
        fputs(starter, stdout);
        return true;
    }
    /* An empty file has nothing to lose, and `mmopt init > config.toml` makes one. */
    FILE *file = fopen(path, "a");
    if (file && ftell(file) > 0) {
        fclose(file);
        return error_set(
            error, ERROR_USAGE,
            "%s exists and is left as it is; name another, as in `mmopt init new.toml`", path);
    }
    if (file)
        fputs(starter, file);
    if (!file || fclose(file) != 0)
        return error_set(error, ERROR_RUNTIME, "cannot write %s: %s", path, strerror(errno));
    text_print(stderr,
               "Wrote %s. Edit it, then:\n  mmopt check %s\n  mmopt-mpi %s    (or under mpirun)\n",
               path, path, path);
    return true;
}

const struct command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .summary = "Write a starter config to config.toml or FILE (- for standard output)",
    .max_operands = 1,
    .run = run_init,
};
