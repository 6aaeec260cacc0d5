/* Variables in a MAT-file, of level 4, 5 or 7.3. */
#pragma once

#include "common/base/error.h"

#include <matio.h>

bool matrix_file_is_likely(const char *bytes, size_t size);
/* For a file of level 5, whose lost values matio would give as zeros. */
bool matrix_file_is_cut_short(const char *bytes, size_t size);
/* NULL unless the file, whose bytes these are, is a MAT-file. Release with Mat_Close. */
mat_t *matrix_open_file(const char *path, const char *bytes, size_t size);
/* Loads a variable, or gives NULL if there is none. Release with Mat_VarFree. */
bool matrix_load(mat_t *file, const char *name, matvar_t **variable, struct error *error);

/* Whether it has two dimensions and real numbers or characters, as matrix_at needs. */
bool matrix_is_plain(const matvar_t *matrix);
double matrix_at(const matvar_t *matrix, size_t row, size_t column);
