#include "common/config/series.h"

#include "common/base/memory.h"

#include <math.h>
#include <stdio.h>

const char *const series_names[] = {"E3",   "E6", "E12", "E24", "E48", "E96",
                                    "E192", "R5", "R10", "R20", "R40", NULL};

/* In hundredths. A coarser series takes every second, fourth or eighth member of a finer one. */
static const int e24[] = {100, 110, 120, 130, 150, 160, 180, 200, 220, 240, 270, 300,
                          330, 360, 390, 430, 470, 510, 560, 620, 680, 750, 820, 910};
static const int r40[] = {100, 106, 112, 118, 125, 132, 140, 150, 160, 170, 180, 190, 200, 212,
                          224, 236, 250, 265, 280, 300, 315, 335, 355, 375, 400, 425, 450, 475,
                          500, 530, 560, 600, 630, 670, 710, 750, 800, 850, 900, 950};

static int hundredths(char family, size_t per_decade, size_t index) {
    if (family == 'R')
        return r40[index * (LENGTH(r40) / per_decade)];
    if (per_decade <= LENGTH(e24))
        return e24[index * (LENGTH(e24) / per_decade)];
    int rounded = (int)lround(100 * pow(10, (double)index / (double)per_decade));
    return rounded == 919 ? 920 : rounded; /* the one exception to the rule, in E192 */
}

size_t series_members(int series, double min, double max, size_t room, double *members) {
    const char *name = series_names[series];
    size_t per_decade = strtoul(name + 1, NULL, 10), count = 0;
    for (int decade = (int)floor(log10(min)) - 1; decade <= (int)ceil(log10(max)); decade++)
        for (size_t i = 0; i < per_decade; i++) {
            /* Going through text gives the very double that a user's 4.7e-9 is. */
            char text[32];
            snprintf(text, sizeof text, "%de%d", hundredths(name[0], per_decade, i), decade - 2);
            double member = strtod(text, NULL);
            if (member >= min && member <= max && count++ < room)
                members[count - 1] = member;
        }
    return count;
}
