#include "library/blas_threads.h"

#include <cblas.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int at_work, hosts_threads;

void blas_threads_lower(void) {
    pthread_mutex_lock(&lock);
    if (at_work++ == 0 && (hosts_threads = openblas_get_num_threads()) > 1)
        openblas_set_num_threads(1);
    pthread_mutex_unlock(&lock);
}

void blas_threads_restore(void) {
    pthread_mutex_lock(&lock);
    if (--at_work == 0 && hosts_threads > 1)
        openblas_set_num_threads(hosts_threads);
    pthread_mutex_unlock(&lock);
}
