/* Gives one job the right to write an archive, and tells others whether it still runs.
 *
 * On Lustre and NFS, fcntl locks may be local to a node or missing. So the lock file also names its
 * holder, who renews it regularly. On the holder's machine, that process either exists or does not.
 * Anywhere else, the holder counts as dead once the renewals have ceased for a while. */
#pragma once

#include "common/archive/files.h"

#define LOCK_RENEWAL_SECONDS 1.0

struct archive_lock;

/* Waits a few seconds for a live holder, as ranks outlive a killed launcher, and for as long as it
 * takes to tell that one elsewhere is dead. Meanwhile it calls `keep_waiting`, which may end the
 * wait. The files must outlive the lock. Returns NULL on error. */
struct archive_lock *lock_acquire(const struct archive_files *files,
                                  bool (*keep_waiting)(void *context, double waited), void *context,
                                  struct error *error);
/* Fails for good once another job has taken this one for dead, after which no file of the run may
 * be touched. Any thread may call it. */
bool lock_renew(struct archive_lock *lock, struct error *error);
/* Accepts NULL. */
void lock_release(struct archive_lock *lock);
