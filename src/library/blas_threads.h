/* The search's matrices are small: more BLAS threads make it slower and change its bits. The
 * number belongs to the host program, so it is lowered only while a search is at work. */
#pragma once

#pragma GCC visibility push(hidden)
void blas_threads_lower(void);
void blas_threads_restore(void);
#pragma GCC visibility pop
