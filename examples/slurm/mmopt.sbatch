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

# Slurm sends USR1 two minutes before the limit. Launchers pass it on and the run saves itself.
out_of_time=false
mpirun --bind-to none mmopt-mpi "$@" &
launcher=$!
trap 'out_of_time=true; kill -USR1 "$launcher"' USR1

# A trapped signal ends `wait` early.
while wait "$launcher"; code=$?; kill -0 "$launcher" 2>/dev/null; do :; done

# A run that `mmopt stop` or run.max_time ended also exits with 75, and stays ended.
if [[ $code == 75 && $out_of_time == true ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
