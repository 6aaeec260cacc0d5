/* Reads a measure from a config. Only the keys that its kind uses are asked for. */
#include "common/config/node.h"
#include "worker/backends/signal/measured.h"

#include <math.h>

bool column_choice_read(struct config_node *table, const char *key, struct column_choice *column,
                        struct error *error) {
    const struct config_node *node = node_find(table, key);
    return node && node->kind == NODE_INTEGER
               ? node_count(table, key, 1, 1000000, &column->number, error)
               : node_text(table, key, &column->heading, error);
}

/* A number, or a date with or without quotes. */
static bool read_time(struct measure *measure, struct config_node *table, const char *key,
                      double *time, struct error *error) {
    struct config_node *node = node_find(table, key);
    struct date date = {0};
    if (!node)
        return true;
    bool dated = node->kind == NODE_DATE || node->kind == NODE_TEXT;
    if (dated && date_parse(node->text, measure->date_order, &date) && date.year &&
        (!date.ordered || measure->date_order))
        *time = date_seconds(&date, 0);
    if (dated && isnan(*time))
        return node_mismatch(node, "a number, or a date such as 2024-03-01T12:00:00", error);
    bool second = time == &measure->to && !isnan(measure->from);
    if (second && dated != measure->window_base.dated)
        return node_fail(node, error, "from and to must both be numbers or both be dates");
    if (!second)
        measure->window_base = (struct time_base){
            .dated = dated, .year = date.year, .zoned = date.has_zone, .off_utc = date.zone != 0};
    return dated || node_number(node, NULL, NODE_ANY, time, error);
}

static bool read_date_order(struct measure *measure, struct config_node *table,
                            struct error *error) {
    static const char *const orders[] = {"dmy", "mdy", NULL};
    int order = -1;
    bool ok = node_choice(table, "dates", orders, &order, error);
    measure->date_order = order < 0 ? DATE_ORDER_UNSTATED
                          : order   ? DATE_MONTH_FIRST
                                    : DATE_DAY_FIRST;
    return ok;
}

bool measure_read(struct measure *measure, struct config_node *table, const char *signal,
                  struct config *config, struct error *error) {
    *measure = measure_default();
    int kind = node_find(table, "at")         ? MEASURE_VALUE
               : node_find(table, "measured") ? MEASURE_ERROR
                                              : MEASURE_FINAL;
    int implied = kind;
    if (!node_choice(table, "measure", measure_names, &kind, error) ||
        !read_date_order(measure, table, error))
        return false;
    measure->kind = kind;
    if (implied == MEASURE_ERROR ? kind < MEASURE_ERROR
                                 : implied != MEASURE_FINAL && kind != implied)
        return node_fail(
            node_find(table, "measure"), error, "must be %s",
            implied == MEASURE_VALUE
                ? "\"value\" to go with `at`"
                : "\"error\", \"log_error\", \"nse\" or \"kge\" to go with `measured`");
    if (kind == MEASURE_VALUE)
        return node_require(table, "at", "0.5", error) &&
               read_time(measure, table, "at", &measure->at, error);

    if (!read_time(measure, table, "from", &measure->from, error) ||
        !read_time(measure, table, "to", &measure->to, error))
        return false;
    if (measure->to <= measure->from)
        return node_fail(node_find(table, "to"), error, "must be later than from");
    if (kind >= MEASURE_ERROR)
        return measured_read(measure, table, signal, config, error);
    return (kind < MEASURE_OVERSHOOT ||
            node_number(table, "target", NODE_ANY, &measure->target, error)) &&
           (kind < MEASURE_RISE_TIME ||
            node_number(table, "otherwise", 0, 1e300, &measure->otherwise, error)) &&
           (kind != MEASURE_SETTLING_TIME ||
            node_number(table, "band", 1e-9, 0.5, &measure->band, error));
}

void measure_free(struct measure *measure) {
    trace_free(&measure->measured);
    projection_free(&measure->projection);
}
