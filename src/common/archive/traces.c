#include "common/archive/traces.h"

#include "common/base/memory.h"

#include <stdio.h>

struct path {
    char text[64];
};

static struct path path_of(size_t index, const char *part) {
    struct path path;
    snprintf(path.text, sizeof path.text, "/traces/%zu%s", index, part);
    return path;
}

static void transfer_fit(struct store *store, size_t index, struct trace_fit *fit) {
    struct path group = path_of(index, ""), time = path_of(index, "/time"),
                ends = path_of(index, "/segment_ends");
    store_group(store, group.text);
    store_scalar(store, group.text, "output", STORE_INDEX, &fit->output);
    store_scalar(store, group.text, "variant", STORE_INDEX, &fit->variant);
    store_scalar(store, group.text, "kind", STORE_INT32, &fit->kind);
    store_scalar(store, group.text, "first_term", STORE_INDEX, &fit->first);
    store_scalar(store, group.text, "terms", STORE_INDEX, &fit->count);
    store_scalar(store, group.text, "points", STORE_INDEX, &fit->n_points);
    store_scalar(store, group.text, "sigma", STORE_DOUBLE, &fit->sigma);
    store_count(store, time.text, &fit->length);
    store_count(store, ends.text, &fit->n_segments);
    store_new_array(store, time.text, STORE_DOUBLE, &fit->time, STORE_LIST(fit->length));
    store_new_array(store, path_of(index, "/measured").text, STORE_DOUBLE, &fit->measured,
                    STORE_LIST(fit->length));
    store_new_array(store, ends.text, STORE_INDEX, &fit->segment_ends, STORE_LIST(fit->n_segments));
}

void traces_transfer(struct store *store, struct trace_fits *fits) {
    if (store->reading ? !store_has(store, "/traces") : fits->count == 0)
        return;
    size_t count = fits->count;
    store_group(store, "/traces");
    store_scalar(store, "/traces", "count", STORE_INDEX, &count);
    store_count(store, "/traces/variants", &fits->n_scenarios);
    store_new_array(store, "/traces/variants", STORE_INDEX, &fits->variants,
                    STORE_LIST(fits->n_scenarios));
    for (size_t i = 0; i < count && !store->failed; i++) {
        struct trace_fit fit = store->reading ? (struct trace_fit){0} : fits->items[i];
        transfer_fit(store, i, &fit);
        if (!store->reading)
            continue;
        if (!store_require(store, fit.count <= CONFIG_MAX_TRACE_TERMS, "/traces"))
            fit.count = 0;
        trace_fits_add(fits, fit);
    }
}
