/* Each fault is caused for real, in a plugin, and must touch only its own point. */
#include "check.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/text/file.h"
#include "faults.h"
#include "worker/backends/simulator.h"
#include "worker/backends/system/folder.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_POINTS = 5000 }; /* more than the channel holds at once */

static char folder[] = "/tmp/mmopt-test-XXXXXX";
static struct config *config;
static struct simulator *simulator;
static struct error error;
static double values[MAX_POINTS][2], outputs[MAX_POINTS][2];
static struct simulation results[MAX_POINTS];
static struct simulator_batch batch;

static int enter_folder(void **state) {
    (void)state;
    memset(folder + strlen(folder) - 6, 'X', 6);
    for (size_t i = 0; i < MAX_POINTS; i++) {
        values[i][0] = FAULT_NONE;
        values[i][1] = (double)i;
    }
    batch = (struct simulator_batch){0, values[0], outputs[0], results, INFINITY, NULL, NULL, NULL};
    return !mkdtemp(folder) || chdir(folder) || !folder_copy(PLUGIN, "model.so", COPY_ALL, &error);
}

static void close_simulator(void) {
    simulator_close(simulator);
    config_free(config);
    simulator = NULL;
    config = NULL;
}

static int leave_folder(void **state) {
    (void)state;
    close_simulator();
    folder_remove(folder);
    return 0;
}

static bool try_open(const char *keys) {
    char *text =
        memory_printf("[run]\nmax_evaluations = 10\n"
                      "[parameters]\nfault = {min = 0, max = 99}\nx = {min = 0, max = 1e4}\n"
                      "[objective]\nminimize = 'twice'\n"
                      "[simulator]\nbackend = 'plugin'\nlibrary = 'model.so'\n"
                      "outputs = ['twice', 'pid']\n%s",
                      keys);
    struct config_source source = {.path = "test.toml", .folder = folder, .text = text};
    config = config_load(&source, &simulator_schema, &error);
    free(text);
    if (!config)
        fail_msg("%s", error.message);
    simulator = simulator_open(config, NULL, &error);
    return simulator != NULL;
}

static void run(const char *keys, size_t count) {
    if (!simulator && !try_open(keys))
        fail_msg("%s", error.message);
    batch.count = count;
    assert_int_equal(simulator_run(simulator, &batch), count);
}

static void assert_holds(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "", part);
}

static void assert_ok(size_t i) {
    assert_string_equal(results[i].message, "");
    assert_int_equal(results[i].status, SAMPLE_OK);
    assert_near(outputs[i][0], 2 * values[i][1], 0);
}

static void assert_failed(size_t i, enum sample_status status, const char *words) {
    assert_holds(results[i].message, words);
    assert_int_equal(results[i].status, status);
    assert_true(isnan(outputs[i][0]) && isnan(outputs[i][1]));
}

static size_t read_pids(pid_t *pids, size_t most) {
    char *text = file_read("pids", 1000, NULL, &error);
    size_t count = 0;
    for (char *next = text; next && count < most && (pids[count] = strtol(next, &next, 10));)
        count++;
    free(text);
    return count;
}

static void assert_all_gone(size_t expected) {
    pid_t pids[10] = {0};
    assert_int_equal(read_pids(pids, LENGTH(pids)), expected);
    for (size_t i = 0; i < expected; i++)
        assert_int_equal(kill(pids[i], 0), -1);
}

static void each_fault_is_charged_to_its_own_point(void **state) {
    (void)state;
    static const struct {
        size_t point;
        enum fault fault;
        enum sample_status status;
        const char *words;
    } faults[] = {
        {0, FAULT_SEGFAULT, SAMPLE_CRASHED, "signal 11"},
        {1, FAULT_SEGFAULT, SAMPLE_CRASHED, "signal 11"},
        {700, FAULT_ERROR, SAMPLE_FAILED, "returned 3; it said: the mesh is tangled"},
        {701, FAULT_HANG, SAMPLE_TIMEOUT, "no result after"},
        {900, FAULT_EXIT, SAMPLE_FAILED, "exited with status 0"},
        {1000, FAULT_NAN, SAMPLE_INVALID, "\"twice\" is NaN"},
        {MAX_POINTS - 1, FAULT_SEGFAULT, SAMPLE_CRASHED, "signal 11"},
    };
    for (size_t i = 0; i < LENGTH(faults); i++)
        values[faults[i].point][0] = faults[i].fault;
    batch.timeout = 1;
    run("", MAX_POINTS);
    for (size_t i = 0; i < LENGTH(faults); i++)
        assert_failed(faults[i].point, faults[i].status, faults[i].words);
    for (size_t i = 0; i < MAX_POINTS; i++)
        if (values[i][0] == FAULT_NONE)
            assert_ok(i);
    assert_true(results[701].seconds >= 1);
}

static void a_message_holds_no_earlier_point_s_words(void **state) {
    (void)state;
    values[2][0] = FAULT_SEGFAULT; /* after which the second crash is too young for a trial */
    values[3][0] = FAULT_CHATTER;
    values[4][0] = FAULT_SEGFAULT;
    run("", 5);
    assert_string_equal(results[4].message, "died of signal 11 (Segmentation fault)");
}

static void the_timeout_is_for_each_point_and_spares_a_slow_start(void **state) {
    (void)state;
    for (size_t i = 0; i < 4; i++)
        values[i][0] = FAULT_SLOW;
    batch.timeout = 1;
    run("", 4);
    for (size_t i = 0; i < 4; i++)
        assert_ok(i);
    close_simulator();
    values[0][0] = FAULT_SEGFAULT;
    values[1][0] = FAULT_NONE;
    batch.timeout = 0.25;
    run("options = 'slow'", 2);
    assert_ok(1);
}

static void children_go_with_a_crash_or_a_hang(void **state) {
    (void)state;
    values[0][0] = FAULT_FAMILY_CRASHES;
    values[1][0] = FAULT_FAMILY_HANGS;
    batch.timeout = 1;
    run("", 3);
    assert_failed(0, SAMPLE_CRASHED, "signal 6");
    assert_failed(1, SAMPLE_TIMEOUT, "no result");
    assert_ok(2);
    assert_all_gone(6);
}

static void a_forked_child_that_returns_gives_no_result(void **state) {
    (void)state;
    for (size_t i = 0; i < 20; i++)
        values[i][0] = FAULT_FORK_RETURNS;
    run("", 40);
    for (size_t i = 0; i < 40; i++) {
        assert_ok(i);
        assert_near(outputs[i][1], outputs[0][1], 0);
    }
}

static void endless_output_ends_at_the_limit(void **state) {
    (void)state;
    values[0][0] = FAULT_FLOOD;
    run("", 2);
    assert_failed(0, SAMPLE_FAILED, "printed more than the limit of 256 MiB");
    assert_ok(1);
}

static void a_process_that_leaks_memory_is_replaced(void **state) {
    (void)state;
    for (size_t i = 0; i < 5; i++)
        values[i][0] = FAULT_LEAK_MEMORY;
    run("", 5);
    for (size_t i = 0; i < 5; i++)
        assert_ok(i);
    assert_true(outputs[1][1] == outputs[0][1] && outputs[4][1] != outputs[0][1]);
}

static void a_process_that_leaks_descriptors_never_runs_out(void **state) {
    (void)state;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, limit.rlim_max});
    for (size_t i = 0; i < 3000; i++)
        values[i][0] = FAULT_LEAK_FILE;
    run("", 3000);
    setrlimit(RLIMIT_NOFILE, &limit);
    for (size_t i = 0; i < 3000; i++)
        assert_ok(i);
}

static void run_wearing(size_t life, enum fault fault, size_t count) {
    close_simulator();
    unlink("faults");
    char *keys = memory_printf("keep_failed = 0\noptions = 'wear %zu %d'", life, fault);
    run(keys, count);
    free(keys);
}

static size_t count_faults(void) {
    char *text = file_read("faults", 1 << 20, NULL, &error);
    size_t count = 0;
    for (const char *next = text; next && *next; next++)
        count += *next == '\n';
    free(text);
    return count;
}

static void a_worn_process_is_replaced_in_time_after_three_trials(void **state) {
    (void)state;
    static const struct {
        size_t life;
        enum fault fault;
        size_t lost;
    } cases[] = {{1, FAULT_SEGFAULT, 0}, {2, FAULT_EXIT, 0},  {3, FAULT_HANG, 0},
                 {900, FAULT_ERROR, 0},  {1, FAULT_ERROR, 1}, {7, FAULT_NAN, 5}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        size_t life = cases[c].life, lost = cases[c].lost;
        batch.timeout = cases[c].fault == FAULT_HANG ? 0.3 : INFINITY;
        run_wearing(life, cases[c].fault, 5 * life + lost);
        for (size_t i = life + lost; i < 5 * life + lost; i++) {
            assert_ok(i);
            assert_near(outputs[i][1], outputs[i - (i - lost) % life][1], 0);
        }
        assert_int_equal(count_faults(), 3 + lost);
        assert_int_equal(simulator_process_lifetime(simulator), life);
    }
}

static bool until_a_fault(void *context, size_t finished) {
    (void)context, (void)finished;
    return count_faults() == 0;
}

static void a_hang_that_the_caller_ends_is_excused_once(void **state) {
    (void)state;
    run_wearing(1, FAULT_HANG, 1);
    values[0][0] = FAULT_HANG;
    batch.keep_going = until_a_fault;
    for (int attempt = 0; attempt < 2; attempt++) {
        unlink("faults");
        assert_int_equal(simulator_run(simulator, &batch), 0);
        assert_int_equal(simulator_excuses_hang(simulator), attempt == 0);
    }
}

static void wear_is_found_among_points_that_really_fail(void **state) {
    (void)state;
    for (size_t i = 3; i < 1000; i += 7)
        values[i][0] = FAULT_NAN;
    for (size_t life = 1; life <= 100; life *= 10) {
        run_wearing(life, FAULT_ERROR, 1000);
        size_t lost = 0;
        for (size_t i = 0; i < 1000; i++)
            lost += values[i][0] == FAULT_NONE && results[i].status != SAMPLE_OK;
        assert_in_range(lost, 0, 5);
    }
}

static void points_that_really_fail_seldom_run_twice(void **state) {
    (void)state;
    static const struct {
        size_t every;
        enum fault fault;
        size_t most_trials;
    } cases[] = {
        {4, FAULT_ERROR, 0}, {1, FAULT_EXIT, 0}, {1, FAULT_ERROR, 10}, {4, FAULT_EXIT, 10}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        size_t every = cases[c].every;
        for (size_t i = 0; i < 400; i++)
            values[i][0] = i % every == every - 1 ? cases[c].fault : FAULT_NONE;
        run_wearing(MAX_POINTS, FAULT_ERROR, 400);
        for (size_t i = 0; i < 400; i++)
            assert_int_equal(results[i].status, values[i][0] ? SAMPLE_FAILED : SAMPLE_OK);
        assert_in_range(count_faults() - 400 / every, 0, cases[c].most_trials);
        assert_int_equal(simulator_process_lifetime(simulator), SIZE_MAX);
    }
}

static void fresh_process_opens_and_closes_for_each_point(void **state) {
    (void)state;
    run("fresh_process = true", 3);
    assert_true(outputs[0][1] != outputs[1][1] && outputs[1][1] != outputs[2][1]);
    close_simulator();
    char *closed = file_read("closed", 100, NULL, &error);
    assert_string_equal(closed, "1\n1\n1\n");
    free(closed);
}

static void a_simulator_that_cannot_start_says_why(void **state) {
    (void)state;
    assert_false(try_open("options = 'crash'"));
    assert_holds(error.message, "could not start: died of signal 11");
    close_simulator();
    assert_false(try_open("options = 'hang'\nstart_timeout = 0.1"));
    assert_holds(error.message, "start_timeout");
    close_simulator();

    run("", 1);
    assert_true(folder_write("no-licence", "", 0, &error));
    values[0][0] = FAULT_SEGFAULT;
    run("", 2);
    assert_failed(1, SAMPLE_FAILED, "mmopt_sim_open returned 7; it said: no licence left");
    unlink("no-licence");
    values[0][0] = FAULT_NONE;
    run("", 1);
    assert_ok(0);
}

static bool until_a_family_runs(void *context, size_t finished) {
    pid_t pids[3];
    *(size_t *)context = finished;
    for (size_t i = 0; i < finished; i++)
        assert_ok(i);
    return read_pids(pids, 3) < 3 || finished < 2;
}

static void giving_up_kills_the_point_and_charges_nothing(void **state) {
    (void)state;
    size_t seen = 0;
    values[2][0] = FAULT_FAMILY_HANGS;
    assert_true(try_open(""));
    batch.count = 4;
    batch.keep_going = until_a_family_runs;
    batch.context = &seen;
    assert_int_equal(simulator_run(simulator, &batch), 2);
    assert_int_equal(seen, 2);
    assert_true(simulator_usable(simulator, &error));
    assert_all_gone(3);
    run("", 2);
}

static pid_t guardian_of(pid_t host) {
    char *path = memory_printf("/proc/%d/status", host);
    char *status = file_read(path, 1 << 16, NULL, &error);
    assert_holds(status, "sim-host");
    pid_t parent = (pid_t)strtol(strstr(status, "PPid:") + 5, NULL, 10);
    free(path);
    free(status);
    assert_true(parent > 1 && getpgid(parent) == parent);
    return parent;
}

/* Signals the host first, which is the harder order. */
static bool signal_the_job(void *context, size_t finished) {
    int *number = context;
    pid_t host = 0;
    if (*number && finished == 0 && read_pids(&host, 1) == 1) {
        pid_t guardian = guardian_of(host);
        kill(host, *number);
        kill(guardian, *number);
        *number = 0;
    }
    return true;
}

static void a_signal_for_the_whole_job_is_no_crash(void **state) {
    (void)state;
    static const int signals[] = {SIGUSR1, SIGTERM, SIGINT};
    values[0][0] = FAULT_SLOW;
    batch.keep_going = signal_the_job;
    for (size_t i = 0; i < LENGTH(signals); i++) {
        int number = signals[i];
        batch.context = &number;
        unlink("pids");
        run("", 1);
        assert_int_equal(number, 0);
        assert_ok(0);
    }
}

static void a_kill_between_points_is_no_point_s_fault(void **state) {
    (void)state;
    for (int guardian_too = 0; guardian_too < 2; guardian_too++) {
        run("", 1);
        pid_t host = (pid_t)outputs[0][1];
        kill(guardian_too ? guardian_of(host) : host, SIGKILL);
        clock_sleep(0.1);
        run("", 1);
        assert_ok(0);
        assert_true(outputs[0][1] != host);
    }
}

static void a_rebuilt_plugin_is_never_loaded_into_the_same_run(void **state) {
    (void)state;
    run("", 1);
    assert_true(folder_write("new.so", "", 0, &error));
    assert_int_equal(rename("new.so", "model.so"), 0);
    values[1][0] = FAULT_SEGFAULT;
    batch.count = 3;
    assert_int_equal(simulator_run(simulator, &batch), 1); /* the crash needs a new process */
    assert_false(simulator_usable(simulator, &error));
    assert_holds(error.message, "model.so was written to during the run");
}

static void failed_runs_are_kept_up_to_a_cap(void **state) {
    (void)state;
    for (size_t i = 0; i < 4; i++)
        values[i][0] = FAULT_ERROR;
    run("keep_failed = 2", 4);
    char *printed = file_read("test.failed/2/stderr.txt", 100, NULL, &error);
    char *point = file_read("test.failed/2/run.txt", 1000, NULL, &error);
    assert_holds(printed, "the mesh is tangled\n");
    assert_holds(point, "\nx=1\n");
    free(printed);
    free(point);
    assert_int_equal(access("test.failed/3", F_OK), -1);
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)
    const struct CMUnitTest tests[] = {
        TEST(each_fault_is_charged_to_its_own_point),
        TEST(a_message_holds_no_earlier_point_s_words),
        TEST(the_timeout_is_for_each_point_and_spares_a_slow_start),
        TEST(children_go_with_a_crash_or_a_hang),
        TEST(a_forked_child_that_returns_gives_no_result),
        TEST(endless_output_ends_at_the_limit),
        TEST(a_process_that_leaks_memory_is_replaced),
        TEST(a_process_that_leaks_descriptors_never_runs_out),
        TEST(a_worn_process_is_replaced_in_time_after_three_trials),
        TEST(a_hang_that_the_caller_ends_is_excused_once),
        TEST(wear_is_found_among_points_that_really_fail),
        TEST(points_that_really_fail_seldom_run_twice),
        TEST(fresh_process_opens_and_closes_for_each_point),
        TEST(a_simulator_that_cannot_start_says_why),
        TEST(giving_up_kills_the_point_and_charges_nothing),
        TEST(a_signal_for_the_whole_job_is_no_crash),
        TEST(a_kill_between_points_is_no_point_s_fault),
        TEST(a_rebuilt_plugin_is_never_loaded_into_the_same_run),
        TEST(failed_runs_are_kept_up_to_a_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
