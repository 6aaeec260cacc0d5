#include "worker/backends/fmu/inputs.h"

#include <math.h>

static double value_at(const struct experiment *experiment, const struct feed *feed, double stretch,
                       double time) {
    const struct signal *signal = &feed->signal;
    size_t row = signal_index(signal, stretch);
    bool continuous = experiment->written.items[feed->slot.port].variable->continuous;
    if (!continuous || time <= signal->time[row] || row + 1 == signal->count)
        return signal->value[row];
    return time < signal->time[row + 1] ? signal_at(signal, time) : signal->value[row + 1];
}

static bool is_chosen(const struct port *port, enum input_choice choice) {
    if (choice == INPUTS_ALL)
        return port->variable->input;
    return port->fed && (choice == INPUTS_FED || port->variable->continuous);
}

bool inputs_set(const struct experiment *experiment, struct instance *instance,
                enum input_choice choice, double stretch, double time, struct error *error) {
    if (experiment->n_feeds == 0 && choice != INPUTS_ALL)
        return true;
    const struct ports *ports = &experiment->written;
    for (size_t i = 0; i < experiment->n_feeds; i++) {
        const struct feed *feed = &experiment->feeds[i];
        ports->items[feed->slot.port].values[feed->slot.index] =
            value_at(experiment, feed, stretch, time);
    }
    for (size_t i = 0; i < ports->count; i++)
        if (is_chosen(&ports->items[i], choice) && !port_write(&ports->items[i], instance, error))
            return false;
    return true;
}

double inputs_stretch_at(const struct experiment *experiment, double time) {
    return time + FMU_STEP_SLACK * experiment->step;
}

double inputs_next_row(const struct experiment *experiment, double time) {
    if (experiment->n_feeds == 0)
        return INFINITY;
    const struct signal *signal = &experiment->feeds[0].signal;
    size_t row = signal_index(signal, time);
    row += signal->time[row] <= time;
    return row < signal->count ? signal->time[row] : INFINITY;
}

bool inputs_jump(const struct experiment *experiment, double stretch, double time) {
    for (size_t i = 0; i < experiment->n_feeds; i++)
        if (value_at(experiment, &experiment->feeds[i], stretch, time) !=
            value_at(experiment, &experiment->feeds[i], time, time))
            return true;
    return false;
}
