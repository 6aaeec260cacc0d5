#include "worker/backends/fmu/integrator.h"

#include "common/base/memory.h"

#include <cvode/cvode.h>
#include <float.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <string.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunmatrix/sunmatrix_dense.h>

/* From version 6 on, every constructor of SUNDIALS takes a context last. */
#if SUNDIALS_VERSION_MAJOR >= 6
#define CONSTRUCT(function, ...) function(__VA_ARGS__, integrator->context)
#else
#define CONSTRUCT(function, ...) function(__VA_ARGS__)
#endif
#if SUNDIALS_VERSION_MAJOR < 7
#define SUN_COMM_NULL NULL
#endif

/* FMI 2.0, section 3.2.2: absolute tolerance = 0.01 x tolerance x nominal value. */
static const double ABSOLUTE_SHARE = 0.01;
/* Factoring a dense Jacobian takes n^3 operations, so larger models get GMRES, which needs none. */
enum { MAX_DENSE_STATES = 500, KRYLOV_VECTORS = 30 };
/* CVODE takes no step that is this short a share of the time itself. */
static const double ROUNDING = 200 * DBL_EPSILON;
/* CVODE looks for changes of sign, which it finds by products. So an indicator is kept this far
 * from zero, on its own side. */
static const double LEAST_INDICATOR = 1e-100;

struct integrator {
    struct ode ode;
#if SUNDIALS_VERSION_MAJOR >= 6
    SUNContext context;
#endif
    void *cvode;
    N_Vector states, between, tolerances; /* without states, one that stays 0 */
    SUNMatrix jacobian;
    SUNLinearSolver linear_solver;
    double time;
    bool skipped;        /* the last step was too short to take */
    struct error *error; /* of the running step */
    bool model_failed;   /* in it */
};

static int find_derivatives(double time, N_Vector states, N_Vector derivatives, void *pointer) {
    struct integrator *integrator = pointer;
    const struct ode *ode = &integrator->ode;
    double *rates = N_VGetArrayPointer(derivatives);
    rates[0] = 0;
    enum ode_status status =
        ode->derivatives(ode->context, time, N_VGetArrayPointer(states), rates, integrator->error);
    for (size_t i = 0; i < ode->n_states && status == ODE_OK; i++)
        if (!isfinite(rates[i])) {
            error_set(integrator->error, ERROR_RUNTIME, "the derivative of state %zu is not finite",
                      i + 1);
            status = ODE_TRY_SHORTER_STEP;
        }
    integrator->model_failed |= status != ODE_OK;
    return status;
}

static int find_indicators(double time, N_Vector states, double *indicators, void *pointer) {
    struct integrator *integrator = pointer;
    const struct ode *ode = &integrator->ode;
    enum ode_status status = ode->indicators(ode->context, time, N_VGetArrayPointer(states),
                                             indicators, integrator->error);
    for (size_t i = 0; i < ode->n_indicators; i++)
        indicators[i] = indicators[i] > 0 ? fmax(indicators[i], LEAST_INDICATOR)
                                          : fmin(indicators[i], -LEAST_INDICATOR);
    integrator->model_failed |= status != ODE_OK;
    return status;
}

static bool allocate(struct integrator *integrator) {
#if SUNDIALS_VERSION_MAJOR >= 6
    if (SUNContext_Create(SUN_COMM_NULL, &integrator->context) != 0)
        return false;
#endif
    sunindextype n = integrator->ode.n_states ? (sunindextype)integrator->ode.n_states : 1;
    integrator->cvode = CONSTRUCT(CVodeCreate, CV_BDF);
    integrator->states = CONSTRUCT(N_VNew_Serial, n);
    integrator->between = CONSTRUCT(N_VNew_Serial, n);
    integrator->tolerances = CONSTRUCT(N_VNew_Serial, n);
    if (!integrator->cvode || !integrator->states || !integrator->between ||
        !integrator->tolerances)
        return false;
    N_VConst(0, integrator->states);
    N_VConst(1, integrator->tolerances);
    if (n > MAX_DENSE_STATES) {
        int no_preconditioner = 0;
        integrator->linear_solver =
            CONSTRUCT(SUNLinSol_SPGMR, integrator->states, no_preconditioner, KRYLOV_VECTORS);
    } else if ((integrator->jacobian = CONSTRUCT(SUNDenseMatrix, n, n))) {
        integrator->linear_solver =
            CONSTRUCT(SUNLinSol_Dense, integrator->states, integrator->jacobian);
    }
    return integrator->linear_solver != NULL;
}

static bool configure(struct integrator *integrator) {
    void *cvode = integrator->cvode;
    return CVodeInit(cvode, find_derivatives, 0, integrator->states) == CV_SUCCESS &&
           CVodeSetUserData(cvode, integrator) == CV_SUCCESS &&
           CVodeSetLinearSolver(cvode, integrator->linear_solver, integrator->jacobian) ==
               CV_SUCCESS &&
           CVodeRootInit(cvode, (int)integrator->ode.n_indicators, find_indicators) == CV_SUCCESS &&
           CVodeSetMaxStep(cvode, integrator->ode.max_step) == CV_SUCCESS &&
           CVodeSetMaxHnilWarns(cvode, -1) == CV_SUCCESS;
}

struct integrator *integrator_create(const struct ode *ode, struct error *error) {
    struct integrator *integrator = NEW(struct integrator, 1);
    integrator->ode = *ode;
    if (allocate(integrator) && configure(integrator))
        return integrator;
    integrator_free(integrator);
    error_set(error, ERROR_RUNTIME, "cannot set up CVODE for %zu states", ode->n_states);
    return NULL;
}

void integrator_free(struct integrator *integrator) {
    if (!integrator)
        return;
    CVodeFree(&integrator->cvode);
    SUNLinSolFree(integrator->linear_solver);
    SUNMatDestroy(integrator->jacobian);
    N_VDestroy(integrator->states);
    N_VDestroy(integrator->between);
    N_VDestroy(integrator->tolerances);
#if SUNDIALS_VERSION_MAJOR >= 6
    SUNContext_Free(&integrator->context);
#endif
    free(integrator);
}

/* Neither call can fail on an integrator that was set up, with tolerances that are positive. */
void integrator_restart(struct integrator *integrator, double time, const double *states,
                        const double *nominals) {
    const struct ode *ode = &integrator->ode;
    double *tolerances = N_VGetArrayPointer(integrator->tolerances);
    for (size_t i = 0; i < ode->n_states; i++)
        tolerances[i] =
            ABSOLUTE_SHARE * ode->tolerance * (isnormal(nominals[i]) ? fabs(nominals[i]) : 1);
    memcpy(N_VGetArrayPointer(integrator->states), states, ode->n_states * sizeof *states);
    integrator->time = time;
    CVodeReInit(integrator->cvode, time, integrator->states);
    CVodeSVtolerances(integrator->cvode, ode->tolerance, integrator->tolerances);
}

static bool fail(const struct integrator *integrator, int flag, struct error *error) {
    if (integrator->model_failed)
        return false;
    if (flag == CV_TOO_MUCH_ACC)
        return error_set(error, ERROR_RUNTIME, "CVODE cannot be that exact; raise tolerance");
    if (flag == CV_ERR_FAILURE || flag == CV_CONV_FAILURE)
        return error_set(error, ERROR_RUNTIME, "CVODE finds no step short enough to %s",
                         flag == CV_ERR_FAILURE ? "meet the tolerance" : "converge");
    char *name = CVodeGetReturnFlagName(flag);
    error_set(error, ERROR_RUNTIME, "CVODE failed with %s", name);
    free(name);
    return false;
}

bool integrator_step(struct integrator *integrator, double limit, double *time, bool *crossed,
                     struct error *error) {
    integrator->skipped = limit - integrator->time <= ROUNDING * fabs(limit);
    if (integrator->skipped) {
        *time = integrator->time = limit;
        *crossed = true;
        return true;
    }
    integrator->error = error;
    integrator->model_failed = false;
    double before = integrator->time;
    int flag = CVodeSetStopTime(integrator->cvode, limit);
    if (flag == CV_SUCCESS)
        flag = CVode(integrator->cvode, limit, integrator->states, &integrator->time, CV_ONE_STEP);
    *time = integrator->time = fmin(integrator->time, limit);
    *crossed = flag == CV_ROOT_RETURN;
    /* Before a time that the model will not pass, CVODE would shorten its steps for ever. */
    bool stuck = integrator->model_failed && *time == before;
    return (flag >= 0 && !stuck) || fail(integrator, flag, error);
}

double *integrator_states_at(struct integrator *integrator, double time) {
    bool interpolated = !integrator->skipped && time < integrator->time &&
                        CVodeGetDky(integrator->cvode, time, 0, integrator->between) == CV_SUCCESS;
    return N_VGetArrayPointer(interpolated ? integrator->between : integrator->states);
}
