#!/bin/bash
# Runs a search over as many time slots as it needs:  sbatch mmopt.sbatch config.toml
# Options to sbatch override those below. Load your modules before submitting.
#SBATCH --job-name=mmopt
#SBATCH --ntasks=32
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# Slurm sends USR1 two minutes before the limit. Some launchers die of that signal, so a file tells
# the run to save itself.
out_of_time=$PWD/mmopt-$SLURM_JOB_ID.stop
rm -f "$out_of_time"
trap 'touch "$out_of_time"' USR1

# `srun --mpi=pmix` can take the place of mpirun and its option.
mpirun --bind-to none mmopt-mpi --stop-file "$out_of_time" "$@" &
launcher=$!

# A trapped signal ends `wait` early.
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
code=$?

# A run that `mmopt stop` or run.max_time ended also exits with 75, and stays ended.
if rm "$out_of_time" 2>/dev/null && [[ $code == 75 ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
