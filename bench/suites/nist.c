#include "nist.h"

#include "published/residuals.h"

#include "common/base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A box reaches these factors below and above the starts and the certified value. */
#define BOX_BELOW 2.5
#define BOX_ABOVE 4

/* The residuals of the data, which are pairs of a response and t, against a curve with
 * coefficients x. */
#define CURVE(name, curve)                                                                         \
    static FORMULA(name) {                                                                         \
        for (size_t i = 0; i < problem->n_residuals; i++) {                                        \
            double t = problem->data[2 * i + 1];                                                   \
            y[i] = problem->data[2 * i] - (curve);                                                 \
        }                                                                                          \
    }

static double polynomial(size_t count, const double *coefficients, double t) {
    return count ? coefficients[0] + t * polynomial(count - 1, coefficients + 1, t) : 0;
}

static double peak(const double *shape, double t) {
    return shape[0] * exp(-square((t - shape[1]) / shape[2]));
}

static double decay(const double *shape, double t) {
    return shape[0] * exp(-shape[1] * t);
}

static double ratio_of_polynomials(size_t degree, const double *x, double t) {
    return polynomial(degree + 1, x, t) / (1 + t * polynomial(degree, x + degree + 1, t));
}

/* clang-format off */
CURVE(two_peaks, decay(x, t) + peak(x + 2, t) + peak(x + 5, t))
CURVE(rational, ratio_of_polynomials(problem->dim / 2, x, t))
CURVE(three_decays, decay(x, t) + decay(x + 2, t) + decay(x + 4, t))
CURVE(saturation, x[0] - decay(x, t))
CURVE(logistic, x[0] / (1 + exp(x[1] - x[2] * t)))
CURVE(richards, x[0] / pow(1 + exp(x[1] - x[2] * t), 1 / x[3]))
CURVE(bennett, x[0] * pow(x[1] + t, -1 / x[2]))
CURVE(chwirut, exp(-x[0] * t) / (x[1] + x[2] * t))
CURVE(power_law, x[0] * pow(t, x[1]))
CURVE(eckerle, x[0] / x[1] * exp(-square((t - x[2]) / x[1]) / 2))
CURVE(misra_1b, x[0] * (1 - 1 / square(1 + x[1] * t / 2)))
CURVE(misra_1d, x[0] * x[1] * t / (1 + x[1] * t))
CURVE(roszman, x[0] - x[1] * t - atan(x[2] / (t - x[3])) / M_PI)

const struct published nist[] = {
    {"Gauss1", "NIST", two_peaks, 8,
      .lower = {23, 0.0035, 38, 1, 4.3, 25, 1, 3.7},
      .upper = {430, 0.046, 230, 250, 85, 150, 250, 57}, .log = {1, 1, 1, 0, 1, 1, 0, 1}},
    {"Kirby2", "NIST", rational, 5,
      .lower = {0.54, -0.61, 0.0008, -0.0069, 2.7e-06},
      .upper = {8.6, -0.042, 0.0098, -0.0003, 9.8e-05}, .log = {1, 0, 1, 0, 1}},
    {"Lanczos3", "NIST", three_decays, 6,
      .lower = {0.03, 0.084, 0.17, 1, 0.67, 1.9},
      .upper = {5.2, 2.3, 18, 25, 27, 24}, .log = {1, 1, 1, 1, 1, 1}},
    {"MGH09", "NIST", kowalik_osborne, 4, 11, .best = 0.00030750560385,
      .lower = {0.072, 0.06, 0.032, 0.038}, .upper = {110, 190, 170, 110}, .log = {1, 1, 1, 1}},
    {"MGH10", "NIST", meyer, 3, 16, .best = 87.945855171,
      .lower = {0.0018, 1500, 58}, .upper = {9.6, 2000000, 77000}, .log = {1, 1, 1}},
    {"MGH17", "NIST", osborne_1, 5, 33, .best = 5.4648946975e-05,
      .lower = {0.096, 0.48, -210, 0.002, 0.0047},
      .upper = {160, 530, -0.29, 2.9, 6.7}, .log = {1, 1, 0, 1, 1}},
    {"Misra1a", "NIST", saturation, 2,
      .lower = {91, 4.9e-05}, .upper = {2400, 0.0016}, .log = {1, 1}},
    {"Rat42", "NIST", logistic, 3,
      .lower = {16, 0.26, 0.015}, .upper = {420, 7.5, 0.28}, .log = {1, 1, 1}},
    {0},
};

const struct published more_nist[] = {
    {"Bennett5", "NIST", bennett, .dim = 3},    {"BoxBOD", "NIST", saturation, .dim = 2},
    {"Chwirut1", "NIST", chwirut, .dim = 3},    {"DanWood", "NIST", power_law, .dim = 2},
    {"Eckerle4", "NIST", eckerle, .dim = 3},    {"Gauss3", "NIST", two_peaks, .dim = 8},
    {"Hahn1", "NIST", rational, .dim = 7},      {"Misra1b", "NIST", misra_1b, .dim = 2},
    {"Misra1d", "NIST", misra_1d, .dim = 2},    {"Rat43", "NIST", richards, .dim = 4},
    {"Roszman1", "NIST", roszman, .dim = 4},    {"Thurber", "NIST", rational, .dim = 7},
    {0},
};
/* clang-format on */

/* The values are the two starts and the certified one. */
static void fit_box(struct published *problem, size_t i, const double *values) {
    double low = fmin(fmin(values[0], values[1]), values[2]);
    double high = fmax(fmax(values[0], values[1]), values[2]);
    problem->lower[i] = low > 0 ? low / BOX_BELOW : low * BOX_ABOVE;
    problem->upper[i] = high > 0 ? high * BOX_ABOVE : high / BOX_BELOW;
    problem->log[i] = low > 0;
}

/* Returns how many numbers start the text, up to `most`. */
static size_t read_numbers(const char *text, size_t most, double *values) {
    size_t count = 0;
    for (char *end; count < most; text = end, count++) {
        values[count] = strtod(text, &end);
        if (end == text)
            break;
    }
    return count;
}

/* Whether the file has all that it declares. */
static bool read_file(struct published *problem, FILE *file, double *data) {
    bool has_box = problem->lower[0] < problem->upper[0];
    double declared = 0, values[3];
    size_t n_parameters = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *colon = strchr(line, ':'), *equals = strchr(line, '=');
        if (colon && strstr(line, "Residual Sum of Squares")) {
            read_numbers(colon + 1, 1, &problem->best);
        } else if (colon && strstr(line, "Number of Observations")) {
            read_numbers(colon + 1, 1, &declared);
        } else if (equals && n_parameters < problem->dim &&
                   read_numbers(equals + 1, 3, values) == 3) {
            if (!has_box)
                fit_box(problem, n_parameters, values);
            n_parameters++;
        } else if (declared > 0 && problem->n_residuals < MOST_OUTPUTS) {
            problem->n_residuals += read_numbers(line, 2, data + 2 * problem->n_residuals) == 2;
        }
    }
    return n_parameters == problem->dim && problem->best > 0 && declared > 0 &&
           (double)problem->n_residuals == declared;
}

double *nist_read(struct published *problem, const char *folder, struct error *error) {
    if (!folder) {
        error_set(error, ERROR_USAGE, "%s needs the folder of NIST's data files", problem->name);
        return NULL;
    }
    char *path = memory_printf("%s/%s.dat", folder, problem->name);
    double *data = NEW(double, 2 * MOST_OUTPUTS);
    FILE *file = fopen(path, "r");
    if (!file || !read_file(problem, file, data)) {
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path,
                  file ? "it is cut short, or not in NIST's layout" : strerror(errno));
        free(data);
        data = NULL;
    }
    if (file)
        fclose(file);
    free(path);
    problem->data = data;
    return data;
}
