/* Finds a variable's element by the name that a user gives it. */
#include "common/base/memory.h"
#include "common/text/number.h"
#include "common/text/suggest.h"
#include "worker/backends/fmu/description.h"

#include <math.h>
#include <string.h>

void fmu_variable_starts(const struct fmu_variable *variable, size_t count, double *values) {
    static const char blanks[] = " \t\r\n";
    const char *next = variable->start ? variable->start : "";
    double value = NAN; /* a single one stands for all */
    for (size_t i = 0; i < count; i++) {
        next += strspn(next, blanks);
        size_t length = strcspn(next, blanks);
        if (length > 0 && !number_parse(next, length, '.', &value))
            value = variable->type == FMU_BOOLEAN ? (double)(next[0] == 't') : NAN;
        values[i] = value;
        next += length;
    }
}

static const struct fmu_variable *find_named(const struct fmu_list *list, const char *name,
                                             size_t length) {
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->items[i].name, name, length) == 0 && !list->items[i].name[length])
            return &list->items[i];
    return NULL;
}

static double extent(const struct fmu_list *list, struct fmu_dimension dimension) {
    double size = dimension.indirect ? 0 : (double)dimension.value;
    for (size_t i = 0; i < list->count && dimension.indirect; i++)
        if (list->items[i].reference == dimension.value)
            fmu_variable_starts(&list->items[i], 1, &size);
    return size;
}

/* `next` is at the bracket that opens the indices. */
static bool find_index(const struct fmu_list *list, const char *next, struct fmu_element *element,
                       struct error *error) {
    const struct fmu_variable *variable = element->variable;
    for (size_t i = 0; i < variable->rank; i++) {
        double size = extent(list, variable->dimensions[i]);
        char *end = NULL;
        long index = strtol(next + 1, &end, 10);
        if (!(size * (double)element->count <= FMU_MAX_ARRAY))
            return error_set(error, ERROR_USAGE, "%s has more than the limit of %d elements",
                             variable->name, FMU_MAX_ARRAY);
        if (i + 1 == variable->rank ? strcmp(end, "]") != 0 : *end != ',')
            return error_set(error, ERROR_USAGE, "%s takes %zu %s in brackets", variable->name,
                             variable->rank, variable->rank == 1 ? "index" : "indices");
        if (index < 1 || (double)index > size)
            return error_set(error, ERROR_USAGE, "index %zu of %s runs from 1 to %.0f", i + 1,
                             variable->name, size);
        element->index = element->index * (size_t)size + (size_t)index - 1;
        element->count *= (size_t)size;
        next = end;
    }
    return true;
}

bool fmu_description_find(const struct fmu_description *description, const char *name,
                          struct fmu_element *element, struct error *error) {
    const struct fmu_list *list = &description->variables;
    const char *bracket = strrchr(name, '[');
    *element = (struct fmu_element){find_named(list, name, strlen(name)), 0, 1};
    if (element->variable)
        return element->variable->rank == 0 ||
               error_set(error, ERROR_USAGE, "%s is an array; name one element, as in \"%s[1%s]\"",
                         name, name, element->variable->rank > 1 ? ",1" : "");
    element->variable = bracket ? find_named(list, name, (size_t)(bracket - name)) : NULL;
    if (element->variable && element->variable->rank > 0)
        return find_index(list, bracket, element, error);

    const char **names = NEW(const char *, list->count);
    for (size_t i = 0; i < list->count; i++)
        names[i] = list->items[i].name;
    error_set(error, ERROR_USAGE, "the FMU has no variable \"%s\"; %s", name,
              suggest(name, list->count, names).text);
    free(names);
    return false;
}
