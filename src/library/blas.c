#include "library/blas.h"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>
#include <sys/mman.h>

/* OpenBLAS's BUFFER_SIZE is 128 MB on x86-64, and less on Arm. It maps a little more. */
enum { BUFFER_BYTES = 129 << 20 };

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

static bool take_buffer(void) {
    void *room =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    munmap(room, BUFFER_BYTES);
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', 1, &(double){1}, 1) == 0;
}

bool blas_reserve_buffer(void) {
    static bool taken;
    pthread_mutex_lock(&lock);
    bool ready = taken = taken || take_buffer();
    pthread_mutex_unlock(&lock);
    return ready;
}
