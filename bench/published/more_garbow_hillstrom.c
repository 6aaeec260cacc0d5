/* MGH n is function n of Moré, Garbow and Hillstrom, "Testing unconstrained optimization
 * software", ACM TOMS 7 (1981). They give no boxes: these hold the minimum, off centre. */
#include "residuals.h"

/* In more than two dimensions, the chained form. */
FORMULA(rosenbrock) {
    for (size_t i = 0; i + 1 < problem->dim; i++) {
        y[2 * i] = 10 * (x[i + 1] - square(x[i]));
        y[2 * i + 1] = 1 - x[i];
    }
}

FORMULA(freudenstein_roth) {
    y[0] = -13 + x[0] + ((5 - x[1]) * x[1] - 2) * x[1];
    y[1] = -29 + x[0] + ((x[1] + 1) * x[1] - 14) * x[1];
}

static FORMULA(powell_badly_scaled) {
    y[0] = 1e4 * x[0] * x[1] - 1;
    y[1] = exp(-x[0]) + exp(-x[1]) - 1.0001;
}

static FORMULA(brown_badly_scaled) {
    y[0] = x[0] - 1e6;
    y[1] = x[1] - 2e-6;
    y[2] = x[0] * x[1] - 2;
}

static FORMULA(beale) {
    y[0] = 1.5 - x[0] * (1 - x[1]);
    y[1] = 2.25 - x[0] * (1 - square(x[1]));
    y[2] = 2.625 - x[0] * (1 - cube(x[1]));
}

FORMULA(jennrich_sampson) {
    for (size_t i = 1; i <= problem->n_residuals; i++)
        y[i - 1] = 2 + 2.0 * i - (exp(i * x[0]) + exp(i * x[1]));
}

FORMULA(helical_valley) {
    double turns = atan(x[1] / x[0]) / (2 * M_PI) + (x[0] < 0 ? 0.5 : 0);
    y[0] = 10 * (x[2] - 10 * turns);
    y[1] = 10 * (hypot(x[0], x[1]) - 1);
    y[2] = x[2];
}

FORMULA(bard) {
    static const double measured[] = {0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39,
                                      0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39};
    for (size_t i = 0; i < 15; i++) {
        double u = i + 1.0, v = 16 - u;
        y[i] = measured[i] - (x[0] + u / (v * x[1] + fmin(u, v) * x[2]));
    }
}

static FORMULA(gaussian) {
    static const double from_middle[] = {0.3989, 0.3521, 0.2420, 0.1295,
                                         0.0540, 0.0175, 0.0044, 0.0009};
    for (int i = 0; i < 15; i++)
        y[i] = x[0] * exp(-x[1] * square((7 - i) / 2.0 - x[2]) / 2) -
               from_middle[i < 7 ? 7 - i : i - 7];
}

FORMULA(meyer) {
    static const double measured[] = {34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744,
                                      8261,  7030,  6005,  5147,  4427,  3820,  3307,  2872};
    for (size_t i = 0; i < 16; i++)
        y[i] = x[0] * exp(x[1] / (50 + 5.0 * i + x[2])) - measured[i];
}

static FORMULA(gulf) {
    for (size_t i = 0; i < problem->n_residuals; i++) {
        double t = (i + 1) / 100.0, level = 25 + cbrt(square(50 * log(t)));
        y[i] = exp(-pow(fabs(level - x[1]), x[2]) / x[0]) - t;
    }
}

FORMULA(box_3d) {
    for (size_t i = 0; i < problem->n_residuals; i++) {
        double t = (i + 1) / 10.0;
        y[i] = exp(-t * x[0]) - exp(-t * x[1]) - x[2] * (exp(-t) - exp(-10 * t));
    }
}

FORMULA(powell_singular) {
    y[0] = x[0] + 10 * x[1];
    y[1] = sqrt(5) * (x[2] - x[3]);
    y[2] = square(x[1] - 2 * x[2]);
    y[3] = sqrt(10) * square(x[0] - x[3]);
}

static FORMULA(wood) {
    y[0] = 10 * (x[1] - square(x[0]));
    y[1] = 1 - x[0];
    y[2] = sqrt(90) * (x[3] - square(x[2]));
    y[3] = 1 - x[2];
    y[4] = sqrt(10) * (x[1] + x[3] - 2);
    y[5] = (x[1] - x[3]) / sqrt(10);
}

FORMULA(kowalik_osborne) {
    static const double rate[] = {0.1957, 0.1947, 0.1735, 0.1600, 0.0844, 0.0627,
                                  0.0456, 0.0342, 0.0323, 0.0235, 0.0246};
    static const double u[] = {4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625};
    for (size_t i = 0; i < 11; i++)
        y[i] = rate[i] - x[0] * (square(u[i]) + u[i] * x[1]) / (square(u[i]) + u[i] * x[2] + x[3]);
}

FORMULA(brown_dennis) {
    for (size_t i = 0; i < problem->n_residuals; i++) {
        double t = (i + 1) / 5.0;
        y[i] = square(x[0] + t * x[1] - exp(t)) + square(x[2] + x[3] * sin(t) - cos(t));
    }
}

FORMULA(osborne_1) {
    static const double thousandths[] = {844, 908, 932, 936, 925, 908, 881, 850, 818, 784, 751,
                                         718, 685, 658, 628, 603, 580, 558, 538, 522, 506, 490,
                                         478, 467, 457, 448, 438, 431, 424, 420, 414, 411, 406};
    for (size_t i = 0; i < 33; i++) {
        double t = 10.0 * i;
        y[i] = thousandths[i] / 1000 - (x[0] + x[1] * exp(-t * x[3]) + x[2] * exp(-t * x[4]));
    }
}

static FORMULA(biggs_exp6) {
    for (size_t i = 0; i < problem->n_residuals; i++) {
        double t = (i + 1) / 10.0, wanted = exp(-t) - 5 * exp(-10 * t) + 3 * exp(-4 * t);
        y[i] = x[2] * exp(-t * x[0]) - x[3] * exp(-t * x[1]) + x[5] * exp(-t * x[4]) - wanted;
    }
}

FORMULA(osborne_2) {
    static const double thousandths[] = {
        1366, 1191, 1112, 1013, 991, 885, 831, 847, 786, 725, 746, 679, 608, 655, 616, 606, 602,
        626,  651,  724,  649,  649, 694, 644, 624, 661, 612, 558, 533, 495, 500, 423, 395, 375,
        372,  391,  396,  405,  428, 429, 523, 562, 607, 653, 672, 708, 633, 668, 645, 632, 591,
        559,  597,  625,  739,  710, 729, 720, 636, 581, 428, 292, 162, 98,  54};
    for (size_t i = 0; i < 65; i++) {
        double t = i / 10.0;
        y[i] = thousandths[i] / 1000 - x[0] * exp(-t * x[4]);
        for (size_t peak = 0; peak < 3; peak++)
            y[i] -= x[1 + peak] * exp(-square(t - x[8 + peak]) * x[5 + peak]);
    }
}

FORMULA(watson) {
    for (size_t i = 0; i < 29; i++) {
        double t = (i + 1) / 29.0, power = 1, value = x[0], slope = 0;
        for (size_t j = 1; j < problem->dim; j++) {
            slope += j * x[j] * power;
            power *= t;
            value += x[j] * power;
        }
        y[i] = slope - square(value) - 1;
    }
    y[29] = x[0];
    y[30] = x[1] - square(x[0]) - 1;
}

static FORMULA(penalty_1) {
    y[problem->dim] = -0.25;
    for (size_t i = 0; i < problem->dim; i++) {
        y[i] = sqrt(1e-5) * (x[i] - 1);
        y[problem->dim] += square(x[i]);
    }
}

static FORMULA(variably_dimensioned) {
    double moment = 0;
    for (size_t i = 0; i < problem->dim; i++) {
        y[i] = x[i] - 1;
        moment += (i + 1) * y[i];
    }
    y[problem->dim] = moment;
    y[problem->dim + 1] = square(moment);
}

static FORMULA(trigonometric) {
    double shortfall = 0;
    for (size_t i = 0; i < problem->dim; i++)
        shortfall += 1 - cos(x[i]);
    for (size_t i = 0; i < problem->dim; i++)
        y[i] = shortfall + (i + 1) * (1 - cos(x[i])) - sin(x[i]);
}

/* The sum of x[j] for j from `first` to before `end`, each times 1 + growth * j. */
static double weighted_sum(const double *x, size_t first, size_t end, double growth) {
    double sum = 0;
    for (size_t j = first; j < end; j++)
        sum += (1 + growth * j) * x[j];
    return sum;
}

FORMULA(brown_almost_linear) {
    size_t n = problem->dim;
    double sum = weighted_sum(x, 0, n, 0), product = 1;
    for (size_t i = 0; i < n; i++) {
        y[i] = x[i] + sum - (n + 1.0);
        product *= x[i];
    }
    y[n - 1] = product - 1;
}

static FORMULA(broyden_tridiagonal) {
    for (size_t i = 0; i < problem->dim; i++)
        y[i] = (3 - 2 * x[i]) * x[i] - (i > 0 ? x[i - 1] : 0) -
               2 * (i + 1 < problem->dim ? x[i + 1] : 0) + 1;
}

FORMULA(linear_full_rank) {
    double common = -2 * weighted_sum(x, 0, problem->dim, 0) / problem->n_residuals - 1;
    for (size_t i = 0; i < problem->n_residuals; i++)
        y[i] = common + (i < problem->dim ? x[i] : 0);
}

FORMULA(linear_rank_1) {
    double moment = weighted_sum(x, 0, problem->dim, 1);
    for (size_t i = 0; i < problem->n_residuals; i++)
        y[i] = (i + 1) * moment - 1;
}

FORMULA(linear_rank_1_padded) {
    double moment = weighted_sum(x, 1, problem->dim - 1, 1);
    for (size_t i = 0; i < problem->n_residuals; i++)
        y[i] = i * moment - 1;
    y[problem->n_residuals - 1] = -1;
}

FORMULA(chebyquad) {
    for (size_t degree = 1; degree <= problem->n_residuals; degree++)
        y[degree - 1] = degree % 2 ? 0 : 1 / (square(degree) - 1);
    for (size_t j = 0; j < problem->dim; j++) {
        double t = 2 * x[j] - 1, before = 1, chebyshev = t;
        for (size_t i = 0; i < problem->n_residuals; i++) {
            y[i] += chebyshev / problem->dim;
            double next = 2 * t * chebyshev - before;
            before = chebyshev;
            chebyshev = next;
        }
    }
}

/* clang-format off */
const struct published more_garbow_hillstrom[] = {
    {"rosenbrock-2", "MGH 1", rosenbrock, 2, 2, .lower = {-5}, .upper = {10}},
    {"rosenbrock-3", "MGH 1", rosenbrock, 3, 4, .lower = {-5}, .upper = {10}},
    {"rosenbrock-6", "MGH 1", rosenbrock, 6, 10, .lower = {-2}, .upper = {3}},
    {"freudenstein-roth", "MGH 2", freudenstein_roth, 2, 2, .lower = {-10, -5}, .upper = {25, 8}},
    {"powell-badly-scaled", "MGH 3", powell_badly_scaled, 2, 2, .unit = 1e-3,
     .lower = {1e-7, 0.1}, .upper = {0.1, 20}, .log = {true}},
    {"brown-badly-scaled", "MGH 4", brown_badly_scaled, 2, 3,
     .lower = {0, 0}, .upper = {3e6, 1e-5}},
    {"beale", "MGH 5", beale, 2, 3, .lower = {-4.5}, .upper = {4.5}},
    {"jennrich-sampson", "MGH 6", jennrich_sampson, 2, 10, .best = 124.362,
     .lower = {-1}, .upper = {1}},
    {"helical-valley", "MGH 7", helical_valley, 3, 3, .lower = {-3}, .upper = {4}},
    {"bard", "MGH 8", bard, 3, 15, .best = 8.21487e-3, .lower = {0.01}, .upper = {5}},
    {"gaussian", "MGH 9", gaussian, 3, 15, .best = 1.12793e-8, .unit = 0.01,
     .lower = {0, 0.1, -2}, .upper = {2, 5, 3}},
    {"meyer", "MGH 10", meyer, 3, 16, .best = 87.9458,
     .lower = {1e-3, 1000, 100}, .upper = {0.1, 10000, 600}, .log = {true}},
    {"gulf", "MGH 11", gulf, 3, 20, .unit = 0.01, .lower = {5, 0, 0.1}, .upper = {100, 40, 3}},
    {"box-3d", "MGH 12", box_3d, 3, 10, .unit = 0.1, .lower = {0, 0, -3}, .upper = {12, 20, 5}},
    {"powell-singular", "MGH 13", powell_singular, 4, 4, .lower = {-4}, .upper = {5}},
    {"wood", "MGH 14", wood, 4, 6, .lower = {-10}, .upper = {10}},
    {"kowalik-osborne", "MGH 15", kowalik_osborne, 4, 11, .best = 3.07505e-4,
     .lower = {0}, .upper = {1}},
    {"brown-dennis", "MGH 16", brown_dennis, 4, 20, .best = 85822.2, .lower = {-25}, .upper = {30}},
    {"osborne-1", "MGH 17", osborne_1, 5, 33, .best = 5.46489e-5,
     .lower = {0, 0, -3, 0.003, 0.003}, .upper = {1, 3, 0, 0.05, 0.05}},
    {"biggs-exp6", "MGH 18", biggs_exp6, 6, 13, .unit = 0.01, .lower = {0}, .upper = {12}},
    {"watson-6", "MGH 20", watson, 6, 31, .best = 2.28767e-3, .lower = {-2}, .upper = {3}},
    {"penalty-4", "MGH 23", penalty_1, 4, 5, .best = 2.24997e-5, .lower = {-1}, .upper = {2}},
    {"variably-dimensioned-6", "MGH 25", variably_dimensioned, 6, 8, .lower = {-1}, .upper = {2}},
    {"trigonometric-4", "MGH 26", trigonometric, 4, 4, .unit = 0.01, .lower = {-1}, .upper = {2}},
    {"brown-almost-linear-5", "MGH 27", brown_almost_linear, 5, 5, .lower = {-2}, .upper = {3}},
    {"broyden-tridiagonal-5", "MGH 30", broyden_tridiagonal, 5, 5, .lower = {-2}, .upper = {2}},
    {"linear-rank-1", "MGH 33", linear_rank_1, 3, 6, .best = 15.0 / 13,
     .lower = {-2}, .upper = {3}},
    {"chebyquad-4", "MGH 35", chebyquad, 4, 4, .unit = 0.01, .lower = {0}, .upper = {1}},
    {0},
};
/* clang-format on */
