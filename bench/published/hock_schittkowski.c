/* Hock and Schittkowski, "Test Examples for Nonlinear Programming Codes" (1981), under their
 * numbers. Missing bounds are filled in. An equality becomes a thin band on the side that leaves
 * the best as it is. */
#include "formula.h"

static FORMULA(hs7) {
    y[0] = log1p(square(x[0])) - x[1];
    keep_between(3.8, square(1 + square(x[0])) + square(x[1]), 4, y + 1);
}

static FORMULA(hs10) {
    y[0] = x[0] - x[1];
    y[1] = 3 * square(x[0]) - 2 * x[0] * x[1] + square(x[1]) - 1;
}

static FORMULA(hs11) {
    y[0] = square(x[0] - 5) + square(x[1]) - 25;
    y[1] = square(x[0]) - x[1];
}

static FORMULA(hs12) {
    y[0] = square(x[0]) / 2 + square(x[1]) - x[0] * x[1] - 7 * (x[0] + x[1]);
    y[1] = 4 * square(x[0]) + square(x[1]) - 25;
}

static FORMULA(hs15) {
    y[0] = 100 * square(x[1] - square(x[0])) + square(1 - x[0]);
    y[1] = 1 - x[0] * x[1];
    y[2] = -x[0] - square(x[1]);
}

static FORMULA(hs18) {
    y[0] = square(x[0]) / 100 + square(x[1]);
    y[1] = 25 - x[0] * x[1];
    y[2] = 25 - square(x[0]) - square(x[1]);
}

static FORMULA(hs23) {
    y[0] = square(x[0]) + square(x[1]);
    y[1] = 1 - x[0] - x[1];
    y[2] = 1 - y[0];
    y[3] = 9 - 9 * square(x[0]) - square(x[1]);
    y[4] = x[1] - square(x[0]);
    y[5] = x[0] - square(x[1]);
}

static FORMULA(hs24) {
    y[0] = (square(x[0] - 3) - 9) * cube(x[1]) / (27 * sqrt(3));
    y[1] = x[1] - x[0] / sqrt(3);
    keep_between(0, x[0] + sqrt(3) * x[1], 6, y + 2);
}

static FORMULA(hs29) {
    y[0] = -x[0] * x[1] * x[2];
    y[1] = square(x[0]) + 2 * square(x[1]) + 4 * square(x[2]) - 48;
}

static FORMULA(hs34) {
    y[0] = -x[0];
    y[1] = exp(x[0]) - x[1];
    y[2] = exp(x[1]) - x[2];
}

static FORMULA(hs35) {
    y[0] = 9 - 8 * x[0] - 6 * x[1] - 4 * x[2] + 2 * square(x[0]) + 2 * square(x[1]) + square(x[2]) +
           2 * x[0] * (x[1] + x[2]);
    y[1] = x[0] + x[1] + 2 * x[2] - 3;
}

static FORMULA(hs37) {
    y[0] = -x[0] * x[1] * x[2];
    keep_between(0, x[0] + 2 * x[1] + 2 * x[2], 72, y + 1);
}

static FORMULA(hs43) {
    double a = square(x[0]), b = square(x[1]), c = square(x[2]), d = square(x[3]);
    y[0] = a + b + 2 * c + d - 5 * x[0] - 5 * x[1] - 21 * x[2] + 7 * x[3];
    y[1] = a + b + c + d + x[0] - x[1] + x[2] - x[3] - 8;
    y[2] = a + 2 * b + c + 2 * d - x[0] - x[3] - 10;
    y[3] = 2 * a + b + c + 2 * x[0] - x[1] - x[3] - 5;
}

static FORMULA(hs44) {
    y[0] = x[0] - x[1] - x[2] + (x[0] - x[1]) * (x[3] - x[2]);
    y[1] = x[0] + 2 * x[1] - 8;
    y[2] = 4 * x[0] + x[1] - 12;
    y[3] = 3 * x[0] + 4 * x[1] - 12;
    y[4] = 2 * x[2] + x[3] - 8;
    y[5] = x[2] + 2 * x[3] - 8;
    y[6] = x[2] + x[3] - 5;
}

static FORMULA(hs64) {
    y[0] = 5 * x[0] + 50000 / x[0] + 20 * x[1] + 72000 / x[1] + 10 * x[2] + 144000 / x[2];
    y[1] = 4 / x[0] + 32 / x[1] + 120 / x[2] - 1;
}

static FORMULA(hs65) {
    y[0] = square(x[0] - x[1]) + square(x[0] + x[1] - 10) / 9 + square(x[2] - 5);
    y[1] = square(x[0]) + square(x[1]) + square(x[2]) - 48;
}

static FORMULA(hs71) {
    y[0] = x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2];
    y[1] = 25 - x[0] * x[1] * x[2] * x[3];
    keep_between(39.5, square(x[0]) + square(x[1]) + square(x[2]) + square(x[3]), 40, y + 2);
}

static FORMULA(hs76) {
    y[0] = square(x[0]) + square(x[1]) / 2 + square(x[2]) + square(x[3]) / 2 +
           x[2] * (x[3] - x[0]) - x[0] - 3 * x[1] + x[2] - x[3];
    y[1] = x[0] + 2 * x[1] + x[2] + x[3] - 5;
    y[2] = 3 * x[0] + x[1] + 2 * x[2] - x[3] - 4;
    y[3] = 1.5 - x[1] - 4 * x[2];
}

static FORMULA(hs110) {
    double sum = 0, product = 1;
    for (size_t i = 0; i < problem->dim; i++) {
        sum += square(log(x[i] - 2)) + square(log(10 - x[i]));
        product *= x[i];
    }
    y[0] = sum - pow(product, 0.2);
}

#define HS(number, n, constraints) "hs" #number, "HS " #number, hs##number, n, 0, constraints

/* clang-format off */
const struct published hock_schittkowski[] = {
    {HS(7, 2, 2), -1.7320508, .lower = {-2}, .upper = {3}},
    {HS(10, 2, 1), -1, .lower = {-10}, .upper = {10}},
    {HS(11, 2, 1), -8.4984642, .lower = {-10}, .upper = {10}},
    {HS(12, 2, 1), -30, .lower = {-10}, .upper = {10}},
    {HS(15, 2, 2), 306.5, .lower = {-3, -3}, .upper = {0.5, 4}},
    {HS(18, 2, 2), 5, .lower = {2, 0}, .upper = {50, 50}},
    {HS(23, 2, 5), 2, .lower = {-50}, .upper = {50}},
    {HS(24, 2, 3), -1, .upper = {6}},
    {HS(29, 3, 1), -22.627417, .lower = {-8}, .upper = {8}},
    {HS(34, 3, 2), -0.83403245, .upper = {100, 100, 10}},
    {HS(35, 3, 1), 1.0 / 9, .upper = {3}},
    {HS(37, 3, 2), -3456, .upper = {42}},
    {HS(43, 4, 3), -44, .lower = {-4}, .upper = {5}},
    {HS(44, 4, 6), -15, .upper = {5}},
    {HS(64, 3, 1), 6299.8424, .lower = {1}, .upper = {1000}, .log = {true}},
    {HS(65, 3, 1), 0.95352886, .lower = {-4.5, -4.5, -5}, .upper = {4.5, 4.5, 5}},
    {HS(71, 4, 3), 17.014017, .lower = {1}, .upper = {5}},
    {HS(76, 4, 3), -4.6818182, .upper = {5}},
    {HS(110, 10, 0), -45.778470, .lower = {2.001}, .upper = {9.999}},
    {0},
};
/* clang-format on */
