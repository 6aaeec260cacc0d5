#include "catalogue.h"

#define FUNCTIONS SOURCE_ROOT "/bench/report/function.toml"
#define FUNCTION(name, dim, budget)                                                                \
    {                                                                                              \
        name ", " #budget, "simulator.function='" name "'; parameters.x.count=" #dim               \
                           "; run.max_evaluations=" #budget                                        \
    }

/* Ten generations of DE/nrand/1, clustered where they lie. */
#define AFTER_DE                                                                                   \
    "; search.method='hierarchical'; search.start='de-nrand'; search.population=100; "             \
    "search.start_samples=1100; search.eigenmap=false; run.max_evaluations=1101"

#define PI(penalty)                                                                                \
    {                                                                                              \
        "overshoot x " #penalty,                                                                   \
            "objective.minimize='rise_time + 0.1 * settling_time + " #penalty " * overshoot'"      \
    }

#define GEARSHIFT                                                                                  \
    "simulator.library='" BUILD_ROOT                                                               \
    "/examples/gearshift/libgearshift.so'; run.max_evaluations=1500"
#define WEIGHT(output, weight) "; objective.targets." #output ".weight=" #weight

const struct experiment experiments[] = {
    {"modes",
     FUNCTIONS,
     &optima_measure,
     {FUNCTION("nine-peaks", 2, 20000)},
     {"ce", "ce fully_adaptive=true", "mixture-ce", "cluster-ce", "two-phase-ce", "niching-ce",
      "auto"}},
    {"camel",
     FUNCTIONS,
     &optima_measure,
     {FUNCTION("camel", 2, 2000), FUNCTION("camel", 2, 10000)},
     {"de", "de-nrand", "niching-ce", "auto"}},
    {"prior",
     FUNCTIONS,
     &clusters_measure,
     {{"weighted", "simulator.function='four-peaks'" AFTER_DE},
      {"unweighted", "simulator.function='four-peaks'; search.importance_weights=false" AFTER_DE}},
     {"hierarchical dirichlet_prior=0.01", "hierarchical dirichlet_prior=1",
      "hierarchical dirichlet_prior=13", "hierarchical dirichlet_prior=100",
      "hierarchical dirichlet_prior=1000", "hierarchical clustering=corduneanu-bishop",
      "hierarchical clustering=splitting"}},
    {"peaks",
     FUNCTIONS,
     &optima_measure,
     {FUNCTION("four-peaks", 2, 6000), FUNCTION("nine-peaks", 2, 6000)},
     {"hierarchical", "hierarchical clustering=nearest-better", "auto"}},
    {"start",
     FUNCTIONS,
     &optima_measure,
     {FUNCTION("report-8d", 8, 6000), FUNCTION("report-8d", 8, 20000)},
     {"hierarchical start_samples=3000",
      "hierarchical start_samples=3000 start=de-nrand population=750", "auto"}},
    {"stages",
     FUNCTIONS,
     &optima_measure,
     {FUNCTION("report-8d", 8, 12000)},
     {"hierarchical", "hierarchical importance_weights=false", "hierarchical eigenmap=false",
      "hierarchical clustering=corduneanu-bishop", "hierarchical clustering=splitting",
      "hierarchical clustering=nearest-better", "hierarchical policy=diagonal-rwr",
      "hierarchical policy=ce", "hierarchical policy=cma-es", "hierarchical surrogate=network",
      "hierarchical bounds=redraw", "auto"}},
    {"pi",
     BUILD_ROOT "/examples/simulators/pi/pi.toml",
     &tuning_measure,
     {PI(0.02), PI(0.5)},
     {"ce", "auto"}},
    {"gearshift",
     SOURCE_ROOT "/bench/quality/problems/gearshift.toml",
     &tuning_measure,
     {{"as shipped", GEARSHIFT},
      {"shift time x 10", GEARSHIFT WEIGHT(shift_time, 4000)},
      {"jerk x 10", GEARSHIFT WEIGHT(peak_jerk, 1) WEIGHT(rms_jerk, 20)},
      {"torque hole x 10", GEARSHIFT WEIGHT(torque_hole, 1000)},
      {"heat x 10", GEARSHIFT WEIGHT(clutch_heat, 60)}},
     {"hierarchical", "auto"}},
    {0},
};
