/* For programs, not libraries: linking this keeps OpenBLAS from starting a thread for each core as
 * it loads, which on a full node would be the square of the cores. */
#pragma once

/* Call it first in main. Results would depend on the number of threads, and the other cores belong
 * to the workers. */
void blas_use_one_thread(void);
