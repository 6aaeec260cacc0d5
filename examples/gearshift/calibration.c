#include "calibration.h"

#define FILL_RISE_TIME 0.01

static void ramp(struct command *command, double duration, double pressure) {
    command->time[command->count] = command->time[command->count - 1] + duration;
    command->pressure[command->count++] = pressure;
}

static void hold(struct command *command, double duration) {
    ramp(command, duration, command->pressure[command->count - 1]);
}

struct command command_on_coming(const struct calibration *calibration) {
    struct command command = {.count = 1};
    hold(&command, calibration->on_delay);
    ramp(&command, FILL_RISE_TIME, calibration->fill_pressure);
    hold(&command, calibration->fill_time);
    ramp(&command, calibration->drop_time, calibration->kiss_pressure);
    hold(&command, calibration->kiss_time);
    ramp(&command, calibration->torque_time, calibration->torque_pressure);
    for (size_t i = 0; i < N_INERTIA_POINTS; i++)
        ramp(&command, calibration->inertia_time / N_INERTIA_POINTS,
             calibration->inertia_pressure[i]);
    ramp(&command, calibration->lock_time, LINE_PRESSURE);
    return command;
}

struct command command_off_going(const struct calibration *calibration) {
    struct command command = {.count = 1, .pressure = {LINE_PRESSURE}};
    hold(&command, calibration->off_delay);
    ramp(&command, calibration->off_drop_time, calibration->hold_pressure);
    hold(&command, calibration->hold_time);
    for (size_t i = 0; i < N_RELEASE_POINTS; i++)
        ramp(&command, calibration->release_time / N_RELEASE_POINTS,
             calibration->release_pressure[i]);
    ramp(&command, calibration->vent_time, 0);
    return command;
}

double command_pressure(const struct command *command, double time) {
    size_t end = command->count - 1;
    if (time >= command->time[end])
        return command->pressure[end];
    while (end > 1 && time < command->time[end - 1])
        end--;
    double share = (time - command->time[end - 1]) / (command->time[end] - command->time[end - 1]);
    return command->pressure[end - 1] +
           share * (command->pressure[end] - command->pressure[end - 1]);
}
