/* The archive's HDF5 file, without its journal. */
#pragma once

#include "common/archive/archive.h"

enum layout_fault {
    LAYOUT_UNREADABLE, /* the system refused to open the file */
    LAYOUT_FOREIGN,    /* an HDF5 file that is no archive, or one of a newer format */
    LAYOUT_DAMAGED,
};

struct layout_request {
    enum archive_detail detail;
    bool with_state; /* of the searches */
    bool resuming;   /* leaves out the findings, and leaves checking the rows to the caller */
};

/* Returns NULL on error, and says in *fault which kind. */
struct archive *layout_read(const char *path, struct layout_request request,
                            enum layout_fault *fault, struct error *error);
/* Fills an empty archive with the rows of a damaged file, if they are of the same problem and can
 * be reached. They are for the caller to check. */
void layout_salvage(const char *path, struct archive *archive);
/* On failure the message is the cause alone. */
bool layout_write(const struct archive *archive, const char *path, struct error *error);
