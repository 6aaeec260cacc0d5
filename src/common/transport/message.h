/* The bodies of messages. Each function both writes and reads its part. */
#pragma once

#include "common/base/codec.h"
#include "common/config/config.h"
#include "common/sample.h"

/* Each side sends something at least this often within run.worker_timeout. */
enum { PULSES_PER_TIMEOUT = 8 };

/* MESSAGE_SETUP. A loaded source is for the caller to free. */
void message_source(struct codec *codec, struct config_source *source);
/* MESSAGE_BROKEN. */
void message_error(struct codec *codec, struct error *error);

/* MESSAGE_WORK is this, then each simulation's scenario, and then each one's values. */
struct work_heading {
    double time_limit; /* for each simulation from now on, if the config gives none */
    size_t count;
};

/* MESSAGE_RESULTS is a run of these. */
void message_result(struct codec *codec, struct simulation *result, double *outputs,
                    size_t n_outputs);
