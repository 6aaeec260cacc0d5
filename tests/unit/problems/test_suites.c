#include "check.h"

#include "audit/downhill.h"
#include "audit/unit_cube.h"
#include "common/base/memory.h"
#include "suites/task.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct task *open_task(const char *name, uint64_t seed, const char *nist_folder) {
    struct error error;
    struct task *task = task_open(name, seed, nist_folder, &error);
    if (!task)
        fail_msg("%s", error.message);
    return task;
}

/* The independent solver must solve the problem, and must not get below its stated best. */
static void check_best(struct task *task) {
    const struct published *source = &task->source;
    struct rng rng = rng_make(1, 0);
    struct posed posed;
    double x[MOST_PARAMETERS], outputs[MOST_OUTPUTS];
    assert_true(posed_make(&posed, source, FORM_OBJECTIVE, VARIANT_PLAIN, NULL));
    for (int start = 0; start < 300 && !task->solved; start++) {
        draw_point(task->dim, task->axes, &rng, x);
        struct spot spot = posed_spot(&posed, x);
        for (int halvings = 0; halvings < 8; halvings += 2)
            spot = solve_in_box(&posed, &spot, continuous_axes(&posed), ldexp(1, -halvings));
        if (continuous_axes(&posed) != all_axes(&posed))
            spot = walk_down(&posed, spot, -INFINITY);
        double objective = task_evaluate(task, spot.x, outputs);
        /* Two of Moré and Wild's bests are local ones. */
        if (spot.allowed && strncmp(task->name, "mw7-", 4) != 0 &&
            strcmp(task->name, "mw15-10") != 0 &&
            objective < source->best - 1e-6 * fabs(source->best))
            fail_msg("%s has %.10g, below its best of %.10g", task->name, objective, source->best);
    }
    if (!task->solved)
        fail_msg("%s is not solved", task->name);
}

static size_t check_group(const char *group, const char *nist_folder, const char *too_hard) {
    struct task described;
    size_t count = 0;
    for (size_t index = 0; task_describe(&described, index); index++) {
        if (strcmp(described.group, group) != 0 || strcmp(described.name, too_hard) == 0 ||
            (task_needs_files(&described) && !nist_folder))
            continue;
        struct task *task = open_task(described.name, 1, nist_folder);
        check_best(task);
        task_close(task);
        count++;
    }
    return count;
}

static void another_solver_reaches_each_best(void **state) {
    (void)state;
    assert_int_equal(check_group("more-wild", NULL, "mw18-11x"), 52);
    assert_int_equal(check_group("nist", NULL, ""), 3);
    assert_int_equal(check_group("cec-2006", NULL, "g02"), 11);
    assert_int_equal(check_group("steps", NULL, "fit-10"), 23);
}

static void another_solver_reaches_the_certified_values(void **state) {
    const char *folder = getenv("MMOPT_NIST_DATA");
    (void)state;
    if (!folder) {
        print_message("needs the folder of NIST's data files in $MMOPT_NIST_DATA\n");
        skip();
    }
    assert_int_equal(check_group("nist", folder, ""), 8);
    assert_int_equal(check_group("more-nist", folder, ""), 12);
}

static void a_grid_has_the_best_of_all_its_points(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct task *task = open_task("sizing-4", seed, NULL);
        double least = INFINITY, x[4], outputs[MOST_OUTPUTS];
        for (size_t code = 0; code < 43 * 43 * 17 * 17; code++) {
            for (size_t i = 0, rest = code; i < 4; rest /= (size_t)axis_levels(&task->axes[i++]))
                x[i] = task->axes[i].min +
                       task->axes[i].step * fmod(rest, axis_levels(&task->axes[i]));
            double objective = task_evaluate(task, x, outputs);
            least = outputs[0] <= 0 ? fmin(least, objective) : least;
        }
        assert_near(task->source.best, least, 1e-12 * least);
        task_close(task);
    }
}

static void only_a_feasible_point_at_the_target_solves(void **state) {
    static const double points[][2] = {{2.32, 3.1}, {3, 4}, {2.32952, 3.1784}, {0, 0}};
    struct task *task = open_task("g24", 1, NULL);
    double outputs[MOST_OUTPUTS];
    (void)state;
    for (size_t k = 0; k < LENGTH(points); k++) {
        assert_near(task_evaluate(task, points[k], outputs), -points[k][0] - points[k][1], 1e-15);
        assert_int_equal(task->solved, k >= 2);
    }
    assert_int_equal(task->evaluations, 3);
    assert_near(outputs[1], -36, 0);
    task_close(task);
}

static struct task *open_power_law(int declared, struct error *error) {
    char folder[] = "/tmp/mmopt-nist-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = memory_printf("%s/DanWood.dat", folder);
    FILE *file = fopen(path, "w");
    fprintf(file,
            "  1 Response (y = z)\r\n  b1 = 1 5 2.0E+00 0.1\r\n  b2 = -1 -5 -2 0.1\r\n"
            "Residual Sum of Squares: 0.25\r\nNumber of Observations: %d\r\n"
            "Data: y x\r\n 2.5E0 1E0\r\n 0.5 2\r\n",
            declared);
    fclose(file);
    struct task *task = task_open("DanWood", 1, folder, error);
    unlink(path);
    rmdir(folder);
    free(path);
    return task;
}

static void a_data_file_is_read_whole_or_refused(void **state) {
    struct error error;
    double outputs[MOST_OUTPUTS];
    (void)state;
    struct task *task = open_power_law(2, &error);
    assert_near(task_evaluate(task, (double[]){2, -2}, outputs), 0.25, 0);
    assert_true(task->solved && task->axes[0].log && !task->axes[1].log);
    assert_near(task->axes[0].max, 20, 0);
    assert_near(task->axes[1].max, -0.4, 0);
    task_close(task);
    assert_null(open_power_law(3, &error));
    assert_non_null(strstr(error.message, "DanWood.dat: it is cut short"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_solver_reaches_each_best),
        cmocka_unit_test(another_solver_reaches_the_certified_values),
        cmocka_unit_test(a_grid_has_the_best_of_all_its_points),
        cmocka_unit_test(only_a_feasible_point_at_the_target_solves),
        cmocka_unit_test(a_data_file_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
