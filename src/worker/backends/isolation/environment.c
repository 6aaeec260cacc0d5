#include "worker/backends/isolation/environment.h"

#include "common/base/memory.h"
#include "worker/backends/backend.h"

#include <string.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Slurm's variables of the job stay, and so do those that number a task or give it GPUs. Without
 * those of the step, the simulator is like a command in the batch script. */
static bool is_from_launcher(const char *variable) {
    static const char *const starts[] = {
        /* Open MPI */
        "OMPI_", "ORTE_", "PRTE_", "PMIX_",
        /* MPICH and its descendants */
        "PMI_", "HYDI_", "HYDRA_CONTROL_", "MPI_LOCAL", "MV2_COMM_WORLD_", "PALS_",
        /* Slurm */
        "SLURM_STEP_ID=", "SLURM_STEPID=", "SLURM_STEP_NUM_",
        "SLURM_STEP_NODELIST=", "SLURM_STEP_TASKS_PER_NODE=", "SLURM_STEP_LAUNCHER_PORT=",
        "SLURM_STEP_RESV_PORTS=", "SLURM_SRUN_COMM_", "SLURM_PMI", "SLURM_CPU_BIND"};
    if (starts_with(variable, "OMPI_ALLOW_RUN_AS_ROOT"))
        return false;
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (starts_with(variable, starts[i]))
            return true;
    return false;
}

/* Takes the variable, and drops any earlier one of its name. */
static void put(char **list, char *variable) {
    size_t length = strcspn(variable, "=") + 1;
    while (*list && strncmp(*list, variable, length) != 0)
        list++;
    free(*list);
    *list = variable;
}

char **environment_make(const struct config *config) {
    const struct backend_settings *settings = backend_settings(config);
    /* A library needs its search path from the start. A program's could break this one's libraries.
     */
    const struct config_node *own = settings->backend->runs_programs ? NULL : settings->environment;
    size_t count = 0;
    while (environ[count])
        count++;
    char **list = NEW(char *, count + (own ? own->count : 0) + 4);
    /* Held-back text would be lost in a crash, and would stall a persistent program. */
    put(list, memory_printf("PYTHONUNBUFFERED=1"));
    put(list, memory_printf("GFORTRAN_UNBUFFERED_PRECONNECTED=y"));
    for (size_t i = 0; i < count; i++)
        if (!is_from_launcher(environ[i]))
            put(list, memory_printf("%s", environ[i]));
    put(list, memory_printf("MMOPT_CONFIG_FOLDER=%s", config->source.folder));
    for (size_t i = 0; own && i < own->count; i++)
        put(list, memory_printf("%s=%s", own->items[i]->key, own->items[i]->text));
    return list;
}

void environment_free(char **environment) {
    for (char **variable = environment; *variable; variable++)
        free(*variable);
    free(environment);
}
