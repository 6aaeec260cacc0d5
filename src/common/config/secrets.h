/* The values under [simulator] environment may be tokens or passwords. Only the simulator gets
 * them: whatever is stored or printed has SECRET_MASK in their place. */
#pragma once

#include "common/config/config.h"

#define SECRET_MASK "***"

/* The values that are long enough to be recognised in a message. All zero is an empty list. */
struct secrets {
    size_t count, capacity;
    char **values;
};

/* Masks the values in the source's text and overrides, which still load, and returns them. What
 * looks like a value in a comment beside them is masked too. */
struct secrets secrets_extract(struct config_source *source);
/* Masks them where a simulator has echoed them. The message does not grow. */
void secrets_mask(const struct secrets *secrets, char *message);
void secrets_free(struct secrets *secrets);

/* For config_load, whose usual errors quote what they refuse. */

/* Checks that the environment, if any, is a table of texts. */
bool secrets_check(const struct config_node *root, struct error *error);
/* Takes the quoted line out of toml_parse's error, if that line may set a variable. */
void secrets_mask_syntax_error(const struct config_source *source, struct error *error);
/* How much of an override may be shown. */
size_t secrets_public_length(const char *override);
