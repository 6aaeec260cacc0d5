/* The loop of every method: UCB picks a kind of start, which offers a lone sample or a descent.
 * Descents ask for their points a batch at a time, and the registry keeps what they find. Nothing
 * waits: while one descent's batch is out, others go on or begin. */
#pragma once

#include "master/search/core/candidate.h"
#include "master/search/stopping/evidence.h"

struct multistart;

struct multistart *multistart_create(struct search_core *core);
void multistart_destroy(struct multistart *search);
/* The state of the start that a problem with `follows` adds. */
void *multistart_tracks(struct multistart *search);
/* False if it needs an outcome first, or has ended. */
bool multistart_ask(struct multistart *search, struct candidate *candidate);
void multistart_tell(struct multistart *search, const struct outcome *outcome);
/* As search_optima. */
size_t multistart_optima(const struct multistart *search, struct optimum **list);
const struct registry *multistart_registry(const struct multistart *search);
struct evidence *multistart_evidence(struct multistart *search);
size_t multistart_basin_count(const struct multistart *search);
/* The mean is in the unit cube. */
void multistart_basin_at(const struct multistart *search, size_t index, struct cluster_view *view);
/* Loads into a search that was just created, with the history recalled. After a failed load it is
 * only fit to destroy. */
void multistart_transfer(struct multistart *search, struct codec *codec);
