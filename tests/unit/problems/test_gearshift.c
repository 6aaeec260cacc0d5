#include "check.h"

#include "common/base/rng.h"
#include "shift.h"

#include <string.h>

static const struct operating_point part_throttle = {2, 150, 3000, 1, WARM_OIL};

static struct calibration plain(void) {
    return (struct calibration){.on_delay = 0.02,
                                .fill_pressure = 4,
                                .fill_time = 0.1,
                                .drop_time = 0.02,
                                .kiss_pressure = 1.3,
                                .kiss_time = 0.08,
                                .torque_pressure = 5,
                                .torque_time = 0.2,
                                .inertia_pressure = {6, 6, 6, 6, 6, 6, 6, 6},
                                .inertia_time = 0.5,
                                .lock_time = 0.1,
                                .off_delay = 0.03,
                                .hold_pressure = 5,
                                .off_drop_time = 0.05,
                                .hold_time = 0.15,
                                .release_pressure = {4.4, 3.8, 3.2, 2.6, 2, 1.4},
                                .release_time = 0.2,
                                .vent_time = 0.05};
}

static struct shift simulate(struct calibration calibration, struct operating_point point,
                             double step) {
    struct shift shift;
    assert_null(shift_simulate(&calibration, &point, step, &shift, NULL));
    return shift;
}

/* Rough calibrations, so that clutches flare, tie up and stick again. */
static struct calibration scrambled(struct rng *rng) {
    struct calibration calibration = plain();
    double values[sizeof calibration / sizeof(double)];
    memcpy(values, &calibration, sizeof values);
    for (size_t i = 0; i < sizeof values / sizeof(double); i++)
        values[i] *= 0.4 + rng_uniform(rng);
    memcpy(&calibration, values, sizeof values);
    return calibration;
}

static void engine_work_equals_stored_energy_plus_losses(void **state) {
    struct rng rng = rng_make(1, 0);
    (void)state;
    for (int i = 0; i < 40; i++) {
        struct operating_point point = {1 + i % 5, 80 + 3 * i, 2000 + 50 * i, 1.2 - 0.005 * i,
                                        3 * i};
        struct shift shift = simulate(scrambled(&rng), point, SHIFT_STEP);
        const double *x = shift.last.x;
        double stored = driveline_energy(&shift.last) - driveline_energy(&shift.first);
        assert_true(x[HEAT + OFF_GOING] > -1e-6 && x[HEAT + ON_COMING] > 100);
        assert_near(stored + 1000 * shift.quality.clutch_heat + x[OTHER_LOSSES], x[ENGINE_WORK],
                    1e-8 * x[ENGINE_WORK]);
    }
}

static void the_shift_ends_in_the_next_gear(void **state) {
    struct shift shift = simulate(plain(), part_throttle, SHIFT_STEP);
    (void)state;
    assert_near(shift.first.x[ENGINE_SPEED] / shift.first.x[WHEEL_SPEED], 2.35 * 3.2, 1e-9);
    assert_near(shift.last.x[ENGINE_SPEED] / shift.last.x[OUTPUT_SPEED], 1.55 * 3.2, 1e-9);
    /* By hand: 0.31 (4.96 x 150 - 90) / (145.6 + 0.2 x 4.96^2), with 90 N m of road load. */
    assert_near(shift.last.x[FELT_ACCELERATION], 1.347, 0.01);
}

static void a_finer_step_gives_the_same_outputs(void **state) {
    struct rng rng = rng_make(2, 0);
    (void)state;
    for (int i = 0; i < 10; i++) {
        struct calibration calibration = scrambled(&rng);
        struct shift_quality usual = simulate(calibration, part_throttle, SHIFT_STEP).quality;
        struct shift_quality fine = simulate(calibration, part_throttle, SHIFT_STEP / 4).quality;
        assert_near(usual.shift_time, fine.shift_time, 1e-5);
        assert_near(usual.peak_jerk, fine.peak_jerk, 0.01);
        assert_near(usual.rms_jerk, fine.rms_jerk, 1e-3);
        assert_near(usual.flare, fine.flare, 0.05);
        assert_near(usual.torque_hole, fine.torque_hole, 1e-3);
        assert_near(usual.clutch_heat, fine.clutch_heat, 1e-3);
    }
}

static void event_times_are_not_rounded_to_the_step(void **state) {
    struct calibration later = plain();
    (void)state;
    later.on_delay += SHIFT_STEP / 10;
    later.off_delay += SHIFT_STEP / 10;
    assert_near(simulate(later, part_throttle, SHIFT_STEP).quality.shift_time -
                    simulate(plain(), part_throttle, SHIFT_STEP).quality.shift_time,
                SHIFT_STEP / 10, SHIFT_STEP / 200);
}

static void early_release_flares_and_late_release_ties_up(void **state) {
    struct calibration early = plain(), late = plain();
    (void)state;
    early.hold_time = 0.02;
    late.hold_time = 0.3;
    struct shift_quality usual = simulate(plain(), part_throttle, SHIFT_STEP).quality;
    struct shift_quality flared = simulate(early, part_throttle, SHIFT_STEP).quality;
    struct shift_quality tied = simulate(late, part_throttle, SHIFT_STEP).quality;
    assert_true(usual.flare == 0 && tied.flare == 0 && flared.flare > 200);
    assert_true(tied.torque_hole > usual.torque_hole && tied.clutch_heat > usual.clutch_heat);
}

/* While the on-coming clutch alone slips, it carries 50 N m for each bar above the spring's 1.13,
 * and what exceeds the engine's torque slows 0.2 kg m^2. */
static void friction_scales_the_torque_that_slows_the_engine(void **state) {
    struct calibration calibration = plain();
    struct trace_row rows[200];
    (void)state;
    for (int i = -1; i <= 1; i++) {
        struct operating_point point = part_throttle;
        point.friction += 0.1 * i;
        struct trace trace = {rows, 200, 0};
        assert_null(shift_simulate(&calibration, &point, SHIFT_STEP, &(struct shift){0}, &trace));
        assert_int_equal(trace.count, 200);
        const struct trace_row *row = &rows[58];
        double slowing = (row[-1].engine_speed - row[1].engine_speed) * RPM / 0.02;
        assert_near(row->time, 0.58, SHIFT_STEP);
        assert_near(150 + 0.2 * slowing, point.friction * 50 * (row->pressure[ON_COMING] - 1.13),
                    4);
    }
}

/* At 20 degrees the oil is exp(800 / 293.15 - 800 / 353.15) = 1.59 times as slow. */
static void cold_oil_fills_late_and_lets_the_engine_flare(void **state) {
    struct operating_point cold = part_throttle;
    cold.oil_temperature = 20;
    struct calibration calibration = plain();
    struct driveline driveline;
    (void)state;
    driveline_start(&driveline, &calibration, &cold);
    assert_near(driveline.flow_resistance, 1.59 * 0.4, 1e-3);
    assert_near(driveline.valve_lag, 1.59 * 0.02, 1e-4);
    assert_true(simulate(plain(), cold, SHIFT_STEP).quality.flare > 10);
}

static void impossible_operating_points_are_named(void **state) {
    static const struct {
        struct operating_point point;
        const char *word;
    } cases[] = {
        {{6, 150, 3000, 1, 80}, "gear"},          {{1.5, 150, 3000, 1, 80}, "gear"},
        {{2, NAN, 3000, 1, 80}, "engine_torque"}, {{2, 150, 0, 1, 80}, "engine_speed"},
        {{2, 150, 3000, 0.12, 80}, "friction"},   {{2, 150, 3000, 1, 353}, "oil_temperature"}};
    struct calibration calibration = plain();
    struct shift shift;
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *failure =
            shift_simulate(&calibration, &cases[i].point, SHIFT_STEP, &shift, NULL);
        assert_true(failure && strstr(failure, cases[i].word));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(engine_work_equals_stored_energy_plus_losses),
        cmocka_unit_test(the_shift_ends_in_the_next_gear),
        cmocka_unit_test(a_finer_step_gives_the_same_outputs),
        cmocka_unit_test(event_times_are_not_rounded_to_the_step),
        cmocka_unit_test(early_release_flares_and_late_release_ties_up),
        cmocka_unit_test(friction_scales_the_torque_that_slows_the_engine),
        cmocka_unit_test(cold_oil_fills_late_and_lets_the_engine_flare),
        cmocka_unit_test(impossible_operating_points_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
