/* Sharing OpenBLAS with the host program. */
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)
/* The search's matrices are small: more BLAS threads make it slower and change its bits. The
 * number belongs to the host program, so it is lowered only while a search is at work. */
void blas_threads_lower(void);
void blas_threads_restore(void);

/* OpenBLAS maps a work buffer when it first needs one, and keeps it. If that fails, it retries for
 * ever or ends the process. This makes it take the buffer now, or says that there is no room. */
bool blas_reserve_buffer(void);
#pragma GCC visibility pop
