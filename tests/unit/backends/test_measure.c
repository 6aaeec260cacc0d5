/* Measures against closed forms. */
#include "check.h"
#include "worker/backends/signal/measure.h"

#include <string.h>

enum { N = 20001 };
static double times[N], values[N];
static struct error error;

static struct signal sample(double (*function)(double), double end) {
    for (size_t i = 0; i < N; i++) {
        double share = (double)i / (N - 1);
        times[i] = end * share * (1 + share) / 2; /* uneven, as a solver's are */
        values[i] = function(times[i]);
    }
    return (struct signal){N, times, values};
}

static struct measure over(enum measure_kind kind, double from, double to) {
    struct measure measure = measure_default();
    measure.kind = kind;
    measure.from = from;
    measure.to = to;
    return measure;
}

static double take(struct measure measure, struct signal signal) {
    double result = 0;
    if (!measure_take(&measure, &signal, &result, NULL, &error))
        fail_msg("%s", error.message);
    return result;
}

static double whole(enum measure_kind kind, struct signal signal) {
    return take(over(kind, NAN, NAN), signal);
}

static void assert_refused(struct measure measure, struct signal signal, const char *words) {
    double result = 0;
    assert_false(measure_take(&measure, &signal, &result, NULL, &error));
    assert_non_null(strstr(error.message, words));
}

static double wave(double t) {
    return 2 * sin(3 * t) - 1;
}

static void a_wave_has_its_textbook_values(void **state) {
    (void)state;
    struct signal signal = sample(wave, 2 * M_PI);
    assert_near(whole(MEASURE_MIN, signal), -3, 1e-6);
    assert_near(whole(MEASURE_MAX, signal), 1, 1e-6);
    assert_near(whole(MEASURE_PEAK, signal), 3, 1e-6);
    assert_near(whole(MEASURE_FINAL, signal), -1, 1e-12);
    assert_near(whole(MEASURE_MEAN, signal), -1, 1e-6);
    assert_near(whole(MEASURE_RMS, signal), sqrt(3), 1e-6);
    assert_near(whole(MEASURE_INTEGRAL, signal), -2 * M_PI, 1e-6);
    assert_near(whole(MEASURE_PEAK_RATE, signal), 6, 1e-5);
    assert_near(take(over(MEASURE_INTEGRAL, 0, M_PI / 3), signal), 4.0 / 3 - M_PI / 3, 1e-6);
}

static void a_window_cuts_between_samples(void **state) {
    (void)state;
    struct signal ramp = {2, (double[]){0, 10}, (double[]){0, 20}};
    assert_near(take(over(MEASURE_MIN, 1, 4), ramp), 2, 1e-14);
    assert_near(take(over(MEASURE_FINAL, NAN, 4), ramp), 8, 1e-14);
    assert_near(take(over(MEASURE_MEAN, 1, 4), ramp), 5, 1e-14);
    assert_near(take(over(MEASURE_RMS, 1, 4), ramp), sqrt(28), 1e-14);
    assert_near(take((struct measure){.kind = MEASURE_VALUE, .at = 2.5}, ramp), 5, 1e-14);
    assert_refused(over(MEASURE_MAX, 1, 11), ramp, "time 11 is not covered");
    assert_refused((struct measure){.kind = MEASURE_VALUE, .at = -1}, ramp, "not covered");
}

static double falling_lag(double t) {
    return 5 - 3 * (1 - exp(-t / 2));
}

static double second_order(double t) {
    double zeta = 0.3;
    double damped = sqrt(1 - zeta * zeta);
    return 1 - exp(-zeta * t) * (cos(damped * t) + zeta / damped * sin(damped * t));
}

static void step_responses_match_theory(void **state) {
    (void)state;
    struct signal lag = sample(falling_lag, 60);
    assert_near(whole(MEASURE_RISE_TIME, lag), 2 * log(9), 1e-5);
    assert_near(whole(MEASURE_SETTLING_TIME, lag), 2 * log(50), 1e-5);
    assert_near(whole(MEASURE_OVERSHOOT, lag), 0, 0);
    assert_near(take(over(MEASURE_SETTLING_TIME, 3, NAN), lag), 2 * log(50), 1e-5);

    struct measure measure = over(MEASURE_SETTLING_TIME, NAN, NAN);
    measure.band = 0.05;
    assert_near(take(measure, lag), 2 * log(20), 1e-5);
    measure.target = 1;
    assert_refused(measure, lag, "does not settle");
    measure.kind = MEASURE_RISE_TIME;
    assert_refused(measure, lag, "never gets 90%");
    measure.otherwise = 99;
    assert_near(take(measure, lag), 99, 0);

    struct signal swing = sample(second_order, 80);
    assert_near(whole(MEASURE_OVERSHOOT, swing), 100 * exp(-0.3 * M_PI / sqrt(0.91)), 1e-4);
    double settled = whole(MEASURE_SETTLING_TIME, swing);
    assert_near(fabs(second_order(settled) - 1), 0.02, 1e-6);
    assert_true(take(over(MEASURE_MAX, settled, NAN), swing) < 1.02 + 1e-6);
    assert_true(take(over(MEASURE_MIN, settled, NAN), swing) > 0.98 - 1e-6);
}

static void a_jump_is_neither_a_rate_nor_an_area(void **state) {
    (void)state;
    struct signal jump = {4, (double[]){0, 1, 1, 2}, (double[]){0, 1, 5, 7}};
    assert_near(whole(MEASURE_PEAK_RATE, jump), 2, 0);
    assert_near(whole(MEASURE_INTEGRAL, jump), 6.5, 0);
    assert_near(take(over(MEASURE_INTEGRAL, 0, 1), jump), 0.5, 0);
    assert_near(take(over(MEASURE_MIN, 1, 2), jump), 5, 0);
    assert_near(signal_at(&jump, 1), 5, 0);
}

static void nan_in_the_window_is_never_skipped(void **state) {
    (void)state;
    struct signal broken = {4, (double[]){0, 1, 2, 3}, (double[]){0, 1, NAN, 3}};
    for (enum measure_kind kind = MEASURE_MIN; kind < MEASURE_ERROR; kind++)
        assert_true(isnan(whole(kind, broken)));
    assert_near(take(over(MEASURE_MAX, 0, 1), broken), 1, 0);
}

static void error_is_taken_at_the_measured_times(void **state) {
    (void)state;
    struct signal ramp = {2, (double[]){0, 4}, (double[]){0, 4}};
    struct measure measure = over(MEASURE_ERROR, NAN, 4);
    measure.measured.signal = (struct signal){3, (double[]){1, 2, 9}, (double[]){4, -2, 0}};
    assert_near(take(measure, ramp), sqrt(12.5), 1e-14);
    measure.to = NAN;
    assert_refused(measure, ramp, "time 9 is not covered");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wave_has_its_textbook_values),
        cmocka_unit_test(a_window_cuts_between_samples),
        cmocka_unit_test(step_responses_match_theory),
        cmocka_unit_test(a_jump_is_neither_a_rate_nor_an_area),
        cmocka_unit_test(nan_in_the_window_is_never_skipped),
        cmocka_unit_test(error_is_taken_at_the_measured_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
