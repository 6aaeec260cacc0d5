/* Classic functions with several minima. Where the usual box has the best at its centre, it is
 * shifted. Sources:
 *   DS: Dixon and Szegő, "Towards Global Optimisation 2" (1978).
 *   JY: Jamil and Yang, "A literature survey of benchmark functions for global optimisation
 *       problems", IJMMNO 4 (2013). */
#include "formula.h"

static FORMULA(branin) {
    y[0] = square(x[1] - 5.1 * square(x[0] / (2 * M_PI)) + 5 * x[0] / M_PI - 6) +
           10 * (1 - 1 / (8 * M_PI)) * cos(x[0]) + 10;
}

static FORMULA(goldstein_price) {
    double a = x[0], b = x[1];
    y[0] = (1 + square(a + b + 1) * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)) *
           (30 +
            square(2 * a - 3 * b) * (18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b));
}

/* For each of four wells, its sharpness along each axis and then its centre. */
static const double hartmann_3[] = {
    3, 10, 30, 0.3689, 0.1170, 0.2673, 0.1, 10, 35, 0.4699,  0.4387, 0.7470,
    3, 10, 30, 0.1091, 0.8732, 0.5547, 0.1, 10, 35, 0.03815, 0.5743, 0.8828};
static const double hartmann_6[] = {
    10,   3,   17,   3.5, 1.7, 8,  0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886,
    0.05, 10,  17,   0.1, 8,   14, 0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991,
    3,    3.5, 1.7,  10,  17,  8,  0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650,
    17,   8,   0.05, 10,  0.1, 14, 0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381};

static FORMULA(hartmann) {
    static const double depths[] = {1, 1.2, 3, 3.2};
    size_t n = problem->dim;
    y[0] = 0;
    for (size_t well = 0; well < 4; well++) {
        const double *sharpness = problem->data + 2 * n * well, *centre = sharpness + n;
        double exponent = 0;
        for (size_t i = 0; i < n; i++)
            exponent += sharpness[i] * square(x[i] - centre[i]);
        y[0] -= depths[well] * exp(-exponent);
    }
}

static double shekel(size_t n_wells, const double *x) {
    static const double wells[][5] = {{4, 4, 4, 4, 0.1},    {1, 1, 1, 1, 0.2}, {8, 8, 8, 8, 0.2},
                                      {6, 6, 6, 6, 0.4},    {3, 7, 3, 7, 0.4}, {2, 9, 2, 9, 0.6},
                                      {5, 5, 3, 3, 0.3},    {8, 1, 8, 1, 0.7}, {6, 2, 6, 2, 0.5},
                                      {7, 3.6, 7, 3.6, 0.5}};
    double sum = 0;
    for (size_t k = 0; k < n_wells; k++) {
        double denominator = wells[k][4];
        for (size_t i = 0; i < 4; i++)
            denominator += square(x[i] - wells[k][i]);
        sum -= 1 / denominator;
    }
    return sum;
}

static FORMULA(shekel_5) {
    y[0] = shekel(5, x);
}

static FORMULA(shekel_10) {
    y[0] = shekel(10, x);
}

static FORMULA(six_hump_camel) {
    double a = square(x[0]), b = square(x[1]);
    y[0] = (4 - 2.1 * a + a * a / 3) * a + x[0] * x[1] + 4 * (b - 1) * b;
}

static FORMULA(three_hump_camel) {
    double a = square(x[0]);
    y[0] = 2 * a - 1.05 * a * a + cube(a) / 6 + x[0] * x[1] + square(x[1]);
}

static FORMULA(himmelblau) {
    y[0] = square(x[0]) + x[1] - 11;
    y[1] = x[0] + square(x[1]) - 7;
}

static FORMULA(shubert) {
    double waves[2] = {0};
    for (int i = 0; i < 2; i++)
        for (int k = 1; k <= 5; k++)
            waves[i] += k * cos((k + 1) * x[i] + k);
    y[0] = waves[0] * waves[1];
}

static FORMULA(rastrigin) {
    y[0] = 0;
    for (size_t i = 0; i < problem->dim; i++)
        y[0] += square(x[i]) + 10 * (1 - cos(2 * M_PI * x[i]));
}

static FORMULA(ackley) {
    double mean_square = 0, mean_wave = 0;
    for (size_t i = 0; i < problem->dim; i++) {
        mean_square += square(x[i]) / problem->dim;
        mean_wave += cos(2 * M_PI * x[i]) / problem->dim;
    }
    y[0] = 20 - 20 * exp(-0.2 * sqrt(mean_square)) + M_E - exp(mean_wave);
}

static FORMULA(griewank) {
    y[0] = 1 + (square(x[0]) + square(x[1])) / 4000 - cos(x[0]) * cos(x[1] / M_SQRT2);
}

static FORMULA(levy) {
    y[0] = square(sin(M_PI * (x[0] + 3) / 4));
    for (size_t i = 0; i < problem->dim; i++) {
        double w = (x[i] + 3) / 4;
        double ripple =
            i + 1 < problem->dim ? 10 * square(sin(M_PI * w + 1)) : square(sin(2 * M_PI * w));
        y[0] += square(w - 1) * (1 + ripple);
    }
}

static double schwefel_wave(double amplitude, double phase) {
    return -amplitude * sin(sqrt(fabs(phase)));
}

static FORMULA(schwefel) {
    y[0] = schwefel_wave(x[0], x[0]) + schwefel_wave(x[1], x[1]);
}

static FORMULA(egg_holder) {
    double raised = x[1] + 47;
    y[0] = schwefel_wave(raised, raised + x[0] / 2) + schwefel_wave(x[0], x[0] - raised);
}

static FORMULA(styblinski_tang) {
    y[0] = 0;
    for (size_t i = 0; i < problem->dim; i++)
        y[0] += (square(square(x[i])) - 16 * square(x[i]) + 5 * x[i]) / 2;
}

static FORMULA(michalewicz) {
    y[0] = 0;
    for (size_t i = 0; i < problem->dim; i++)
        y[0] -= sin(x[i]) * pow(sin((i + 1) * square(x[i]) / M_PI), 20);
}

static FORMULA(holder_table) {
    y[0] = -fabs(sin(x[0]) * cos(x[1]) * exp(fabs(1 - hypot(x[0], x[1]) / M_PI)));
}

static FORMULA(mccormick) {
    y[0] = sin(x[0] + x[1]) + square(x[0] - x[1]) - 1.5 * x[0] + 2.5 * x[1] + 1;
}

static FORMULA(dixon_price) {
    y[0] = square(x[0] - 1);
    for (size_t i = 1; i < problem->dim; i++)
        y[0] += (i + 1) * square(2 * square(x[i]) - x[i - 1]);
}

/* Its poorer minima are rings. */
static FORMULA(drop_wave) {
    double radius = hypot(x[0], x[1]);
    y[0] = -(1 + cos(12 * radius)) / (2 + square(radius) / 2);
}

static FORMULA(muller_brown) {
    static const struct {
        double height, xx, xy, yy, x, y;
    } terms[] = {{-200, -1, 0, -10, 1, 0},
                 {-100, -1, 0, -10, 0, 0.5},
                 {-170, -6.5, 11, -6.5, -0.5, 1.5},
                 {15, 0.7, 0.6, 0.7, -1, 1}};
    y[0] = 0;
    for (size_t k = 0; k < 4; k++) {
        double a = x[0] - terms[k].x, b = x[1] - terms[k].y;
        y[0] +=
            terms[k].height * exp(a * (terms[k].xx * a + terms[k].xy * b) + terms[k].yy * b * b);
    }
}

/* clang-format off */
const struct published classics[] = {
    {"branin", "DS", branin, 2, .best = 0.397887, .lower = {-5, 0}, .upper = {10, 15}},
    {"goldstein-price", "DS", goldstein_price, 2, .best = 3, .lower = {-2}, .upper = {2}},
    {"hartmann-3", "DS", hartmann, 3, .best = -3.86278, .upper = {1}, .data = hartmann_3},
    {"hartmann-6", "DS", hartmann, 6, .best = -3.32237, .upper = {1}, .data = hartmann_6},
    {"shekel-5", "DS", shekel_5, 4, .best = -10.1532, .upper = {10}},
    {"shekel-10", "DS", shekel_10, 4, .best = -10.5364, .upper = {10}},
    {"six-hump-camel", "DS", six_hump_camel, 2, .best = -1.031628, .lower = {-3}, .upper = {3}},
    {"three-hump-camel", "JY", three_hump_camel, 2, .lower = {-4}, .upper = {5}},
    {"himmelblau", "JY", himmelblau, 2, 2, .lower = {-6}, .upper = {6}},
    {"shubert", "JY", shubert, 2, .best = -186.7309, .lower = {-10}, .upper = {10}},
    {"rastrigin-2", "Rastrigin 1974", rastrigin, 2, .lower = {-4.3}, .upper = {5.9}},
    {"ackley-3", "JY", ackley, 3, .lower = {-7}, .upper = {12}},
    {"griewank-2", "JY", griewank, 2, .lower = {-15}, .upper = {26}},
    {"levy-4", "Levy and Montalvo 1985", levy, 4, .lower = {-10}, .upper = {10}},
    {"schwefel-2", "JY", schwefel, 2, .best = -837.9658, .lower = {-500}, .upper = {500}},
    {"egg-holder", "JY", egg_holder, 2, .best = -959.6407, .lower = {-512}, .upper = {512}},
    {"styblinski-tang-4", "JY", styblinski_tang, 4, .best = -156.6647, .lower = {-5}, .upper = {5}},
    {"michalewicz-2", "Michalewicz 1992", michalewicz, 2, .best = -1.801303, .upper = {M_PI}},
    {"holder-table", "JY", holder_table, 2, .best = -19.2085, .lower = {-10}, .upper = {10}},
    {"mccormick", "JY", mccormick, 2, .best = -1.913223, .lower = {-1.5, -3}, .upper = {4, 3}},
    {"dixon-price-4", "JY", dixon_price, 4, .lower = {-10}, .upper = {10}},
    {"drop-wave", "Molga and Smutnicki 2005", drop_wave, 2, .best = -1,
     .lower = {-1.5}, .upper = {2.2}},
    {"muller-brown", "Müller and Brown 1979", muller_brown, 2, .best = -146.6995,
     .lower = {-1.5, -0.5}, .upper = {1.2, 2}},
    {0},
};
/* clang-format on */
