#include "common/transport/launcher.h"

#include "common/base/memory.h"

bool launcher_offers_mpi(void) {
    static const char *const names[] = {
        "OMPI_COMM_WORLD_SIZE", "PMIX_RANK",  "PMI_RANK", "PMI_PORT",
        "MV2_COMM_WORLD_SIZE",  "PALS_RANKID"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (getenv(names[i]))
            return true;
    return false;
}

static const char other_mpi[] = "Use the mpirun of the MPI library that mmopt-mpi was built with";
static const char slurm_advice[] =
    "Give srun the --mpi type that suits your MPI library: pmix for Open MPI, pmi2 for MPICH and "
    "Intel MPI (`srun --mpi=list` shows the choice). Or use mpirun within the allocation. For "
    "separate runs in each task, unset SLURM_STEP_NUM_TASKS";

/* Slurm comes last, as mpirun starts its own helpers through srun. */
static const struct {
    const char *size, *rank, *name, *advice;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI's mpirun", other_mpi},
    {"MPI_LOCALNRANKS", "PMI_RANK", "MPICH's or Intel's mpirun", other_mpi},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "srun", slurm_advice},
};

static long read_number(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

bool launcher_check_alone(struct error *error) {
    size_t i = 0;
    while (i + 1 < LENGTH(launchers) && !getenv(launchers[i].size))
        i++;
    long size = read_number(launchers[i].size);
    /* A shell from `srun --pty` has the variables of all its tasks, but is the only one. */
    if (size <= 1 || (i + 1 == LENGTH(launchers) && getenv("SLURM_PTY_PORT")))
        return true;
    error_set(error, ERROR_USAGE,
              "%s started %ld processes, but they cannot reach each other through MPI, so all but "
              "one would idle.\n%s.",
              launchers[i].name, size, launchers[i].advice);
    if (read_number(launchers[i].rank) > 0)
        *error->message = '\0';
    return false;
}
