/* The functions and constants that formulas know. They replace muparser's own, whose pi has
 * 13 digits and whose min and max can hide a NaN. */
#pragma once

#include "common/text/suggest.h"

#include <muParserDLL.h>
#include <stdbool.h>

void functions_define(muParserHandle_t parser);
/* Whether the word is a function if `call`, else whether it is a constant. */
bool functions_have(const char *word, size_t length, bool call);
struct suggestion functions_suggest(const char *word);
