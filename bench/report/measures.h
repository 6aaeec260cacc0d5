/* What an experiment records. Each measure runs the seeds and prints one row's cells. */
#pragma once

#include "task.h"

struct measure {
    const char *columns; /* parted by " | " */
    void (*print)(struct task *task, size_t seeds);
};

/* Which local maxima the listed optima stand for. */
extern const struct measure optima_measure;
/* The clusters that the first clustering makes. The budget ends just after it. */
extern const struct measure clusters_measure;
/* The gain over the config's start point. */
extern const struct measure tuning_measure;
