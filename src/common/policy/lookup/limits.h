/* The sizes of the look-up's arrays within mmopt. An exported header has just what its table needs.
 */
#pragma once

enum {
    LOOKUP_MAX_AXES = 1000,
    LOOKUP_MAX_VARIABLES = 32,
    LOOKUP_MAX_CORNERS = 512, /* a grid over ten variables would pass the limit on contexts */
    LOOKUP_MAX_NORMALS = 32,  /* constraints that one round of a repair holds at once */
};
