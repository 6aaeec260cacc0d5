/* Engineering designs, some with whole numbers, steps and lists of standard sizes. */
#include "formula.h"

static FORMULA(tension_spring) {
    double wire = x[0], coil = x[1], turns = x[2];
    y[0] = (turns + 2) * coil * square(wire);
    y[1] = 1 - cube(coil) * turns / (71785 * wire * cube(wire));
    y[2] = (4 * square(coil) - wire * coil) / (12566 * cube(wire) * (coil - wire)) +
           1 / (5108 * square(wire)) - 1;
    y[3] = 1 - 140.45 * wire / (square(coil) * turns);
    y[4] = (wire + coil) / 1.5 - 1;
}

static FORMULA(welded_beam) {
    const double load = 6000, span = 14, young = 30e6, shear_modulus = 12e6;
    double weld = x[0], length = x[1], height = x[2], width = x[3];
    double radius = hypot(length, weld + height) / 2;
    double polar = 2 * M_SQRT2 * weld * length * (square(length) / 12 + square(weld + height) / 4);
    double direct = load / (M_SQRT2 * weld * length);
    double torsion = load * (span + length / 2) * radius / polar;
    double buckling = 4.013 * young * height * cube(width) / (6 * square(span)) *
                      (1 - height / (2 * span) * sqrt(young / (4 * shear_modulus)));
    y[0] = 1.10471 * square(weld) * length + 0.04811 * height * width * (span + length);
    y[1] = sqrt(square(direct) + direct * torsion * length / radius + square(torsion)) - 13600;
    y[2] = 6 * load * span / (width * square(height)) - 30000;
    y[3] = weld - width;
    y[4] = 4 * load * cube(span) / (young * cube(height) * width) - 0.25;
    y[5] = load - buckling;
}

static FORMULA(pressure_vessel) {
    double shell = x[0], head = x[1], radius = x[2], length = x[3];
    y[0] = 0.6224 * shell * radius * length + 1.7781 * head * square(radius) +
           square(shell) * (3.1661 * length + 19.84 * radius);
    y[1] = 0.0193 * radius - shell;
    y[2] = 0.00954 * radius - head;
    y[3] = 1296000 - M_PI * square(radius) * (length + 4 * radius / 3);
}

static FORMULA(speed_reducer) {
    double face = x[0], module = x[1], teeth = x[2], pitch = module * teeth;
    const double *length = x + 3, *shaft = x + 5;
    y[0] = 0.7854 * face * square(module) * (3.3333 * square(teeth) + 14.9334 * teeth - 43.0934);
    y[1] = 27 / (face * module * pitch) - 1;
    y[2] = 397.5 / (face * square(pitch)) - 1;
    y[3] = pitch / 40 - 1;
    keep_between(5, face / module, 12, y + 4);
    for (size_t k = 0; k < 2; k++) {
        static const double torque2[] = {16.9e6, 157.5e6}, strength[] = {110, 85},
                            hub[] = {1.5, 1.1};
        y[0] += square(shaft[k]) * (-1.508 * face + 7.4777 * shaft[k] + 0.7854 * length[k]);
        y[6 + k] = 1.93 * cube(length[k]) / (pitch * shaft[k] * cube(shaft[k])) - 1;
        y[8 + k] =
            sqrt(square(745 * length[k] / pitch) + torque2[k]) / (strength[k] * cube(shaft[k])) - 1;
        y[10 + k] = (hub[k] * shaft[k] + 1.9) / length[k] - 1;
    }
}

static FORMULA(three_bar_truss) {
    double stiffness = M_SQRT2 * square(x[0]) + 2 * x[0] * x[1];
    y[0] = 100 * (2 * M_SQRT2 * x[0] + x[1]);
    y[1] = 2 * (M_SQRT2 * x[0] + x[1]) / stiffness - 2;
    y[2] = 2 * x[1] / stiffness - 2;
    y[3] = 2 / (x[0] + M_SQRT2 * x[1]) - 2;
}

static FORMULA(cantilever) {
    static const double compliance[] = {61, 37, 19, 7, 1};
    y[0] = 0;
    y[1] = -1;
    for (size_t i = 0; i < 5; i++) {
        y[0] += 0.0624 * x[i];
        y[1] += compliance[i] / cube(x[i]);
    }
}

static FORMULA(gear_train) {
    y[0] = square(1 / 6.931 - x[0] * x[1] / (x[2] * x[3]));
}

static FORMULA(tubular_column) {
    const double load = 2500, yield = 500, young = 0.85e6, length = 250;
    double diameter = x[0], wall = x[1], stress = load / (M_PI * diameter * wall);
    y[0] = 9.82 * diameter * wall + 2 * diameter;
    y[1] = stress - yield;
    y[2] = stress - square(M_PI / length) * young * (square(diameter) + square(wall)) / 8;
}

static FORMULA(i_beam) {
    double height = x[0], width = x[1], web = x[2], flange = x[3], inner = height - 2 * flange;
    double strong =
        web * cube(inner) + 2 * width * flange * (4 * square(flange) + 3 * height * inner);
    double weak = inner * cube(web) + 2 * flange * cube(width);
    y[0] = 60000 / strong;
    y[1] = 2 * width * flange + web * inner - 300;
    y[2] = 180000 * height / strong + 15000 * width / weak - 16;
}

static const double bar_areas[] = {6, 6.16, 6.32, 6.6, 7, 7.11, 7.2, 7.8, 7.9, 8, 8.4};

static FORMULA(concrete_beam) {
    double steel = x[0], depth = x[1], width = x[2];
    y[0] = 29.4 * steel + 0.6 * depth * width;
    y[1] = depth / width - 4;
    y[2] = 180 + 7.375 * square(steel) / width - steel * depth;
}

static const double wire_gauges[] = {0.207, 0.225, 0.244, 0.263,  0.283, 0.307,
                                     0.331, 0.362, 0.394, 0.4375, 0.5};

static FORMULA(compression_spring) {
    const double full_load = 1000, preload = 300;
    double turns = x[0], coil = x[1], wire = x[2], index = coil / wire;
    double wahl = (4 * index - 1) / (4 * index - 4) + 0.615 / index;
    double rate = 11.5e6 * wire / (8 * turns * cube(index));
    y[0] = square(M_PI * wire) * coil * (turns + 2) / 4;
    y[1] = 8 * wahl * full_load * coil / (M_PI * cube(wire)) - 189000;
    y[2] = full_load / rate + 1.05 * (turns + 2) * wire - 14;
    y[3] = coil + wire - 3;
    y[4] = 3 - index;
    y[5] = preload / rate - 6;
    y[6] = 1.25 - (full_load - preload) / rate;
}

/* clang-format off */
const struct published designs[] = {
    {"tension-spring", "Arora 1989", tension_spring, 3, 0, 4, 0.01266523,
     .lower = {0.05, 0.25, 2}, .upper = {2, 1.3, 15}},
    {"welded-beam", "Rao 1996; Coello 2000", welded_beam, 4, 0, 5, 1.724852,
     .lower = {0.125, 0.1, 0.1, 0.1}, .upper = {2, 10, 10, 2}},
    {"pressure-vessel", "Sandgren 1990", pressure_vessel, 4, 0, 3, 6059.714,
     .lower = {0.0625, 0.0625, 10}, .upper = {6.1875, 6.1875, 200}, .step = {0.0625, 0.0625}},
    {"speed-reducer", "Golinski 1973", speed_reducer, 7, 0, 11, 2994.471,
     .lower = {2.6, 0.7, 17, 7.3, 7.3, 2.9, 5}, .upper = {3.6, 0.8, 28, 8.3, 8.3, 3.9, 5.5},
     .step = {[2] = 1}},
    {"three-bar-truss", "Nowacki 1973", three_bar_truss, 2, 0, 3, 263.8958, .upper = {1}},
    {"cantilever", "Svanberg 1987", cantilever, 5, 0, 1, 1.339956, .lower = {0.01}, .upper = {100}},
    {"gear-train", "Sandgren 1990", gear_train, 4, .best = 2.700857e-12, .unit = 1e-3,
     .lower = {12}, .upper = {60}, .step = {1}},
    {"tubular-column", "Rao 1996", tubular_column, 2, 0, 2, 26.5313,
     .lower = {2, 0.2}, .upper = {14, 0.8}},
    {"i-beam", "Gold and Krishnamurty 1997", i_beam, 4, 0, 2, 0.0130741,
     .lower = {10, 10, 0.9}, .upper = {80, 50, 5}},
    {"concrete-beam", "Amir and Hasegawa 1989", concrete_beam, 3, 0, 2, 359.208,
     .lower = {0, 28, 5}, .upper = {10, 40, 10}, .step = {1, 1}, .values = {bar_areas}},
    {"compression-spring", "Sandgren 1990", compression_spring, 3, 0, 6, 2.658559,
     .lower = {1, 0.6, 0}, .upper = {70, 3, 10}, .step = {1, 0, 1}, .values = {[2] = wire_gauges}},
    {0},
};
/* clang-format on */
