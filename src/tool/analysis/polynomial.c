#include "tool/analysis/polynomial.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>

/* Beyond 43 parameters a full quadratic takes seconds, and no search leaves the rows for it. */
enum { MOST_TERMS = 1000 };
static const double ridge = 1e-12;

static size_t term_count(size_t form, size_t dim) {
    return 1 + dim + (form >= MODEL_SEPARABLE ? dim : 0) +
           (form == MODEL_QUADRATIC ? dim * (dim - 1) / 2 : 0);
}

size_t polynomials_useful_rows(size_t dim) {
    size_t terms = term_count(MODEL_QUADRATIC, dim);
    return 200 + 2 * (terms <= MOST_TERMS ? terms : 2 * term_count(MODEL_SEPARABLE, dim));
}

static size_t block_start(size_t count, size_t fold) {
    return count * fold / MODEL_FOLDS;
}

/* The weighted terms of each row, followed by its weighted responses. */
static double *make_design(const struct model_data *data, size_t n_terms) {
    size_t dim = data->dim, width = n_terms + data->n_responses;
    double *design = NEW(double, data->count *width);
    for (size_t row = 0; row < data->count; row++) {
        const double *offset = data->offsets + row * dim;
        double *first = design + row * width, *next = first, weight = data->weights[row];
        *next++ = weight;
        for (size_t i = 0; i < dim; i++)
            *next++ = weight * offset[i];
        for (size_t i = 0; i < dim && next < first + n_terms; i++)
            *next++ = weight * offset[i] * offset[i];
        for (size_t i = 0; i < dim && next < first + n_terms; i++)
            for (size_t j = 0; j < i; j++)
                *next++ = weight * offset[i] * offset[j];
        vector_add(data->n_responses, next, weight, data->responses + row * data->n_responses);
    }
    return design;
}

/* Adds rows of the design to the normal equations, or takes them out. These are the upper
 * triangle of one matrix, with the right-hand sides as its last columns. */
static void add_rows(size_t width, size_t count, const double *rows, double sign, double *normal) {
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, (int)width, (int)count, sign, rows,
                (int)width, 1, normal, (int)width);
}

/* The forms are nested, so the leading parts of one factor solve them all. */
static bool solve(struct polynomials *model, size_t fit, double *normal) {
    int width = (int)(model->n_terms + model->n_responses), n_responses = (int)model->n_responses;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)model->n_terms, normal, width) != 0)
        return false;
    double *sides = normal + model->n_terms;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, (int)model->n_terms,
                n_responses, 1, normal, width, sides, width);
    for (size_t form = 0; form < model->n_forms; form++) {
        size_t terms = term_count(form, model->dim);
        double *solution = model->coefficients[form][fit] = NEW(double, terms * model->n_responses);
        for (size_t i = 0; i < terms; i++)
            vector_copy(model->n_responses, solution + i * model->n_responses, sides + i * width);
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, (int)terms,
                    n_responses, 1, normal, width, solution, n_responses);
    }
    return true;
}

static void predict_block(struct polynomials *model, const struct model_data *data,
                          const double *design, size_t fold) {
    size_t first = block_start(data->count, fold), end = block_start(data->count, fold + 1);
    size_t width = model->n_terms + model->n_responses;
    int n_responses = (int)model->n_responses;
    for (size_t form = 0; form < model->n_forms; form++) {
        double *predicted = model->held_out[form];
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)(end - first), n_responses,
                    (int)term_count(form, model->dim), 1, design + first * width, (int)width,
                    model->coefficients[form][fold], n_responses, 0,
                    predicted + first * model->n_responses, n_responses);
        for (size_t i = first * model->n_responses; i < end * model->n_responses; i++)
            predicted[i] /= data->weights[i / model->n_responses];
    }
}

void polynomials_fit(struct polynomials *model, const struct model_data *data) {
    *model = (struct polynomials){.dim = data->dim, .n_responses = data->n_responses};
    size_t spare = data->count - data->count / MODEL_FOLDS;
    for (; model->n_forms < MODEL_FORM_COUNT && data->count >= MODEL_FOLDS; model->n_forms++) {
        size_t terms = term_count(model->n_forms, data->dim);
        if (terms > MOST_TERMS || spare < terms + terms / 8 + 3)
            break;
        model->n_terms = terms;
        model->held_out[model->n_forms] = NEW(double, data->count * data->n_responses);
    }
    if (!model->n_forms)
        return;
    size_t width = model->n_terms + model->n_responses;
    double *design = make_design(data, model->n_terms), *part = NEW(double, width *width);
    double *normal = model->factor = NEW(double, width *width);
    add_rows(width, data->count, design, 1, normal);
    for (size_t i = model->n_terms; i-- > 0;)
        normal[i * width + i] += ridge * normal[0];
    bool solved = true;
    for (size_t fold = 0; fold < MODEL_FOLDS && solved; fold++) {
        size_t first = block_start(data->count, fold);
        vector_copy(width * width, part, normal);
        add_rows(width, block_start(data->count, fold + 1) - first, design + first * width, -1,
                 part);
        solved = solve(model, fold, part);
        if (solved)
            predict_block(model, data, design, fold);
    }
    if (!solved || !solve(model, MODEL_WHOLE, normal))
        model->n_forms = 0;
    free(part);
    free(design);
}

void polynomials_free(struct polynomials *model) {
    for (size_t form = 0; form < MODEL_FORM_COUNT; form++) {
        for (size_t fit = 0; fit <= MODEL_WHOLE; fit++)
            free(model->coefficients[form][fit]);
        free(model->held_out[form]);
    }
    free(model->factor);
}

void polynomials_change(const struct polynomials *model, enum model_form form, size_t fit,
                        size_t axis, double offset, double *changes) {
    size_t count = model->n_responses;
    const double *slopes = model->coefficients[form][fit] + (1 + axis) * count;
    vector_fill(count, changes, 0);
    vector_add(count, changes, offset, slopes);
    if (form != MODEL_LINEAR)
        vector_add(count, changes, offset * offset, slopes + model->dim * count);
}

double polynomials_sensitivity(const struct polynomials *model, enum model_form form, size_t axis,
                               double offset) {
    size_t terms = term_count(form, model->dim);
    double *direction = NEW(double, terms);
    direction[1 + axis] = offset;
    if (form != MODEL_LINEAR)
        direction[1 + model->dim + axis] = offset * offset;
    cblas_dtrsv(CblasRowMajor, CblasUpper, CblasTrans, CblasNonUnit, (int)terms, model->factor,
                (int)(model->n_terms + model->n_responses), direction, 1);
    double variance = vector_dot(terms, direction, direction);
    free(direction);
    return sqrt(variance);
}
