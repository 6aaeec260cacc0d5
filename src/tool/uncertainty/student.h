/* Student's t distribution. */
#pragma once

#include <stddef.h>

/* The t for which P(|T| <= t) is `probability`. SIZE_MAX degrees of freedom give the normal one. */
double student_quantile(double probability, size_t freedom);
