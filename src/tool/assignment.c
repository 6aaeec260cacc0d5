#include "tool/assignment.h"

#include "common/base/memory.h"

#include <string.h>

bool assignment_read(const struct space *space, const char *operand, const char *kind, bool *given,
                     struct assignment *assignment, struct error *error) {
    size_t length = strcspn(operand, "=");
    if (!operand[length])
        return error_set(error, ERROR_USAGE, "write NAME=VALUE, with no blanks, not \"%s\"",
                         operand);
    char *name = memory_printf("%.*s", (int)length, operand);
    *assignment = (struct assignment){space_find(space, name), operand + length + 1};
    bool known = assignment->value < space->n_values, first = known && !given[assignment->value];
    if (!known)
        error_set(error, ERROR_USAGE, "unknown %s \"%.200s\"; %s", kind, name,
                  space_suggest(space, name).text);
    else if (!first)
        error_set(error, ERROR_USAGE, "%s is given twice", name);
    else
        given[assignment->value] = true;
    free(name);
    return first;
}
