/* The sizes of the look-up's arrays within mmopt. An exported header has just what its table needs.
 *
 * The other files of this folder are copied into that header, so it gives the same answers as
 * mmopt. They are therefore C99 and C++, allocate nothing, and begin every global name with the
 * prefix that the export replaces. */
#pragma once

enum {
    LOOKUP_MAX_AXES = 1000,
    LOOKUP_MAX_VARIABLES = 32,
    LOOKUP_MAX_CORNERS = 512, /* a grid over ten variables would pass the limit on contexts */
    LOOKUP_MAX_NORMALS = 32,  /* constraints that one round of a repair holds at once */
};
