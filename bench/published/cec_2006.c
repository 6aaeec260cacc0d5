/* The problems without equalities of Liang and others, "Problem definitions and evaluation
 * criteria for the CEC 2006 special session on constrained real-parameter optimization". */
#include "formula.h"

static FORMULA(g01) {
    y[0] = 0;
    for (size_t i = 0; i < 4; i++)
        y[0] += 5 * x[i] - 5 * square(x[i]);
    for (size_t i = 4; i < 13; i++)
        y[0] -= x[i];
    y[1] = 2 * x[0] + 2 * x[1] + x[9] + x[10] - 10;
    y[2] = 2 * x[0] + 2 * x[2] + x[9] + x[11] - 10;
    y[3] = 2 * x[1] + 2 * x[2] + x[10] + x[11] - 10;
    for (size_t k = 0; k < 3; k++) {
        y[4 + k] = -8 * x[k] + x[9 + k];
        y[7 + k] = -2 * x[3 + 2 * k] - x[4 + 2 * k] + x[9 + k];
    }
}

static FORMULA(g02) {
    double quartics = 0, bump = 2, moment = 0, volume = 1;
    y[2] = -7.5 * problem->dim;
    for (size_t i = 0; i < problem->dim; i++) {
        quartics += square(square(cos(x[i])));
        bump *= square(cos(x[i]));
        moment += (i + 1) * square(x[i]);
        volume *= x[i];
        y[2] += x[i];
    }
    y[0] = -fabs((quartics - bump) / sqrt(moment));
    y[1] = 0.75 - volume;
}

static FORMULA(g04) {
    double a = x[0], b = x[1], c = x[2], d = x[3], e = x[4];
    y[0] = 5.3578547 * c * c + 0.8356891 * a * e + 37.293239 * a - 40792.141;
    keep_between(0, 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e, 92,
                 y + 1);
    keep_between(90, 80.51249 + 0.0071317 * b * e + 0.0029955 * a * b + 0.0021813 * c * c, 110,
                 y + 3);
    keep_between(20, 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d, 25,
                 y + 5);
}

static FORMULA(g06) {
    y[0] = cube(x[0] - 10) + cube(x[1] - 20);
    y[1] = -square(x[0] - 5) - square(x[1] - 5) + 100;
    y[2] = square(x[0] - 6) + square(x[1] - 5) - 82.81;
}

static FORMULA(g07) {
    static const double weights[] = {1, 4, 1, 2, 5, 7, 2, 1},
                        centres[] = {10, 5, 3, 1, 0, 11, 10, 7};
    y[0] = square(x[0]) + square(x[1]) + x[0] * x[1] - 14 * x[0] - 16 * x[1] + 45;
    for (size_t i = 0; i < 8; i++)
        y[0] += weights[i] * square(x[2 + i] - centres[i]);
    y[1] = -105 + 4 * x[0] + 5 * x[1] - 3 * x[6] + 9 * x[7];
    y[2] = 10 * x[0] - 8 * x[1] - 17 * x[6] + 2 * x[7];
    y[3] = -8 * x[0] + 2 * x[1] + 5 * x[8] - 2 * x[9] - 12;
    y[4] = 3 * square(x[0] - 2) + 4 * square(x[1] - 3) + 2 * square(x[2]) - 7 * x[3] - 120;
    y[5] = 5 * square(x[0]) + 8 * x[1] + square(x[2] - 6) - 2 * x[3] - 40;
    y[6] = square(x[0]) + 2 * square(x[1] - 2) - 2 * x[0] * x[1] + 14 * x[4] - 6 * x[5];
    y[7] = square(x[0] - 8) / 2 + 2 * square(x[1] - 4) + 3 * square(x[4]) - x[5] - 30;
    y[8] = -3 * x[0] + 6 * x[1] + 12 * square(x[8] - 8) - 7 * x[9];
}

static FORMULA(g08) {
    y[0] = -cube(sin(2 * M_PI * x[0])) * sin(2 * M_PI * x[1]) / (cube(x[0]) * (x[0] + x[1]));
    y[1] = square(x[0]) - x[1] + 1;
    y[2] = 1 - x[0] + square(x[1] - 4);
}

static FORMULA(g09) {
    double a = x[0], b = x[1], c = x[2], d = x[3], e = x[4], f = x[5], g = x[6];
    y[0] = square(a - 10) + 5 * square(b - 12) + square(c * c) + 3 * square(d - 11) +
           10 * cube(e * e) + 7 * f * f + square(g * g) - 4 * f * g - 10 * f - 8 * g;
    y[1] = -127 + 2 * a * a + 3 * square(b * b) + c + 4 * d * d + 5 * e;
    y[2] = -282 + 7 * a + 3 * b + 10 * c * c + d - e;
    y[3] = -196 + 23 * a + b * b + 6 * f * f - 8 * g;
    y[4] = 4 * a * a + b * b - 3 * a * b + 2 * c * c + 5 * f - 11 * g;
}

static FORMULA(g10) {
    y[0] = x[0] + x[1] + x[2];
    y[1] = -1 + (x[3] + x[5]) / 400;
    y[2] = -1 + (x[4] + x[6] - x[3]) / 400;
    y[3] = -1 + (x[7] - x[4]) / 100;
    y[4] = -x[0] * x[5] + 833.33252 * x[3] + 100 * x[0] - 83333.333;
    y[5] = -x[1] * x[6] + 1250 * x[4] + x[1] * x[3] - 1250 * x[3];
    y[6] = -x[2] * x[7] + 1250000 + x[2] * x[4] - 2500 * x[4];
}

/* The process model of g16: the source's y1 to y17, and those of its c that are used again. */
struct plant {
    double y[18], c12, c15, c16, c17;
};

static struct plant g16_plant(const double *x) {
    struct plant plant;
    double *y = plant.y;
    y[1] = x[1] + x[2] + 41.6;
    y[2] = 12.5 / (0.024 * x[3] - 4.62) + 12;
    double c2 = 0.0003535 * square(x[0]) + 0.5311 * x[0] + 0.08705 * y[2] * x[0];
    y[3] = c2 / (0.052 * x[0] + 78 + 0.002377 * y[2] * x[0]);
    y[4] = 19 * y[3];
    double rest = x[0] - y[3];
    double c4 = 0.04782 * rest + 0.1956 * square(rest) / x[1] + 0.6376 * y[4] + 1.594 * y[3];
    y[5] = (rest - y[4]) * (0.950 - c4 / (100 * x[1]));
    y[6] = rest - y[5] - y[4];
    double c8 = (y[5] + y[4]) * 0.995;
    y[7] = c8 / y[1];
    y[8] = c8 / 3798;
    y[9] = 96.82 / (y[7] - 0.0663 * y[7] / y[8] - 0.3153) + 0.321 * y[1];
    y[10] = 1.29 * y[5] + 1.258 * y[4] + 2.29 * y[3] + 1.71 * y[6];
    y[11] = 1.71 * x[0] - 0.452 * y[4] + 0.580 * y[3];
    plant.c12 = 0.995 * y[10] + 1998;
    y[12] = 12.3 / 752.3 * x[0] + 1.75 * y[2] * 0.995 * x[0] / plant.c12;
    y[13] = plant.c12 - 1.75 * y[2];
    plant.c17 = y[9] + x[4];
    y[14] = 3623 + 64.4 * x[1] + 58.4 * x[2] + 146312 / plant.c17;
    y[15] = y[13] / (0.995 * y[10] + 60.8 * x[1] + 48 * x[3] - 0.1121 * y[14] - 5095);
    y[16] = 148000 - 331000 * y[15] + 40 * y[13] - 61 * y[15] * y[13];
    y[17] = 14130000 - 1328 * y[10] - 531 * y[11] + (2324 * y[10] - 28740000 * y[2]) / plant.c12;
    plant.c15 = y[13] / y[15] - y[13] / 0.52;
    plant.c16 = 1.104 - 0.72 * y[15];
    return plant;
}

static FORMULA(g16) {
    static const double limits[17][2] = {
        {213.1, 405.23},      {17.505, 1053.6667},   {11.275, 35.03},     {214.228, 665.585},
        {7.458, 584.463},     {0.961, 265.916},      {1.612, 7.046},      {0.146, 0.222},
        {107.99, 273.366},    {922.693, 1286.105},   {926.832, 1444.046}, {18.766, 537.141},
        {1072.163, 3247.039}, {8961.448, 26844.086}, {0.063, 0.386},      {71084.33, 140000},
        {2802713, 12146108}};
    struct plant plant = g16_plant(x);
    const double *state = plant.y;
    y[0] = 1.17e-4 * state[14] + 0.1365 + 2.358e-5 * state[13] + 1.502e-6 * state[16] +
           0.0321 * state[12] + 0.004324 * state[5] + 1e-4 * plant.c15 / plant.c16 +
           37.48 * state[2] / plant.c12 - 5.843e-7 * state[17];
    y[1] = 0.28 / 0.72 * state[5] - state[4];
    y[2] = x[2] - 1.5 * x[1];
    y[3] = 3496 * state[2] / plant.c12 - 21;
    y[4] = 110.6 + state[1] - 62212 / plant.c17;
    for (size_t k = 0; k < 17; k++)
        keep_between(limits[k][0], state[k + 1], limits[k][1], y + 5 + 2 * k);
}

/* The largest hexagon of diameter 1. */
static FORMULA(g18) {
    static const int diagonals[9][2] = {{1, 5}, {4, 5}, {2, 5}, {0, 4}, {0, 2},
                                        {0, 3}, {1, 2}, {1, 3}, {3, 4}};
    double corners[6][2] = {{x[0], x[1]}, {x[2], x[3]}, {x[4], x[5]}, {x[6], x[7]}, {0, x[8]}, {0}};
    for (size_t k = 0; k < 9; k++) {
        const double *from = corners[diagonals[k][0]], *to = corners[diagonals[k][1]];
        y[1 + k] = square(from[0] - to[0]) + square(from[1] - to[1]) - 1;
    }
    y[10] = x[1] * x[2] - x[0] * x[3];
    y[11] = -x[2] * x[8];
    y[12] = x[4] * x[8];
    y[13] = x[5] * x[6] - x[4] * x[7];
    y[0] = (y[10] + y[11] + y[12] + y[13]) / 2;
}

static FORMULA(g19) {
    static const double b[] = {-40, -2, -0.25, -4, -4, -1, -40, -60, 5, 1};
    static const struct {
        double a[10], c[5], d, e;
    } columns[] = {
        {{-16, 0, -3.5, 0, 0, 2, -1, -1, 1, 1}, {30, -20, -10, 32, -10}, 4, -15},
        {{2, -2, 0, -2, -9, 0, -1, -2, 2, 1}, {-20, 39, -6, -31, 32}, 8, -27},
        {{0, 0, 2, 0, -2, -4, -1, -3, 3, 1}, {-10, -6, 10, -6, -10}, 10, -36},
        {{1, 0.4, 0, -4, 1, 0, -1, -2, 4, 1}, {32, -31, -6, 39, -20}, 6, -18},
        {{0, 2, 0, -1, -2.8, 0, -1, -1, 5, 1}, {-10, 32, -10, -20, 30}, 2, -12},
    };
    const double *dual = x + 10;
    y[0] = 0;
    for (size_t j = 0; j < 5; j++) {
        y[0] += 2 * columns[j].d * cube(dual[j]);
        y[1 + j] = -3 * columns[j].d * square(dual[j]) - columns[j].e;
        for (size_t i = 0; i < 5; i++) {
            y[0] += columns[j].c[i] * dual[i] * dual[j];
            y[1 + j] -= 2 * columns[j].c[i] * dual[i];
        }
        for (size_t i = 0; i < 10; i++)
            y[1 + j] += columns[j].a[i] * x[i];
    }
    for (size_t i = 0; i < 10; i++)
        y[0] -= b[i] * x[i];
}

static FORMULA(g24) {
    double t = x[0];
    y[0] = -t - x[1];
    y[1] = ((-2 * t + 8) * t - 8) * t * t + x[1] - 2;
    y[2] = (((-4 * t + 32) * t - 88) * t + 96) * t + x[1] - 36;
}

#define CEC(name, n, constraints) #name, "CEC 2006", name, n, 0, constraints

/* g12 is left out, as its best is the centre of its box. */
/* clang-format off */
const struct published cec_2006[] = {
    {CEC(g01, 13, 9), -15, .upper = {1, [9] = 100, [12] = 1}},
    {CEC(g02, 20, 2), -0.80361910412559, .upper = {10}},
    {CEC(g04, 5, 6), -30665.5386717834, .lower = {78, 33, 27}, .upper = {102, 45, 45}},
    {CEC(g06, 2, 2), -6961.81387558015, .lower = {13, 0}, .upper = {100, 100}},
    {CEC(g07, 10, 8), 24.30620906818, .lower = {-10}, .upper = {10}},
    {CEC(g08, 2, 2), -0.0958250414180359, .upper = {10}},
    {CEC(g09, 7, 4), 680.630057374402, .lower = {-10}, .upper = {10}},
    {CEC(g10, 8, 6), 7049.24802052867,
     .lower = {100, 1000, 1000, 10}, .upper = {10000, 10000, 10000, 1000}},
    {CEC(g16, 5, 38), -1.90515525853479,
     .lower = {704.4148, 68.6, 0, 193, 25}, .upper = {906.3855, 288.88, 134.75, 287.0966, 84.1988}},
    {CEC(g18, 9, 13), -0.866025403784439, .lower = {-10}, .upper = {10, [8] = 20}},
    {CEC(g19, 15, 5), 32.6555929502463, .upper = {10}},
    {CEC(g24, 2, 2), -5.50801327159536, .upper = {3, 4}},
    {0},
};
/* clang-format on */
