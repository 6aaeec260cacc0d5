#include "worker/backends/fmu/description.h"

#include "common/base/memory.h"
#include "common/text/number.h"

#include <libxml/xmlreader.h>
#include <math.h>
#include <string.h>

const char *const fmu_interface_names[FMU_N_INTERFACES + 1] = {"co-simulation", "model-exchange"};

const char *fmu_type_name(enum fmu_type type, int version) {
    static const char *const old_names[FMU_OTHER + 1] = {[FMU_FLOAT64] = "Real",
                                                         [FMU_INT32] = "Integer",
                                                         [FMU_BOOLEAN] = "Boolean",
                                                         [FMU_STRING] = "String"};
    static const char *const names[FMU_OTHER + 1] = {"Float64", "Float32", "Int8",    "UInt8",
                                                     "Int16",   "UInt16",  "Int32",   "UInt32",
                                                     "Int64",   "UInt64",  "Boolean", "String"};
    return version == 2 ? old_names[type] : names[type];
}

/* The XML is streamed, since a large model's tree would take gigabytes. */
struct parser {
    xmlTextReaderPtr reader;
    struct fmu_description *description;
    const char *element;
    enum { IN_OTHER, IN_DEFINITIONS, IN_VARIABLES, IN_STRUCTURE } section;
    bool in_derivatives;
    struct error *error;
    bool failed;
};

static bool at(const struct parser *parser, const char *element) {
    return strcmp(parser->element, element) == 0;
}

/* Lasts until the next call. NULL if absent. */
static const char *peek(const struct parser *parser, const char *attribute) {
    if (xmlTextReaderMoveToAttribute(parser->reader, (const xmlChar *)attribute) != 1)
        return NULL;
    return (const char *)xmlTextReaderConstValue(parser->reader);
}

static bool equals(const struct parser *parser, const char *attribute, const char *value) {
    const char *text = peek(parser, attribute);
    return text && strcmp(text, value) == 0;
}

/* These two leave the value alone if the attribute is absent. */
static void take_text(const struct parser *parser, const char *attribute, char **value) {
    const char *text = peek(parser, attribute);
    if (text) {
        free(*value);
        *value = memory_printf("%s", text);
    }
}

static void take_number(struct parser *parser, const char *attribute, double *value) {
    const char *text = peek(parser, attribute);
    if (text && !number_parse(text, strlen(text), '.', value))
        parser->failed = !error_set(parser->error, ERROR_USAGE, "%s=\"%s\" in <%s> is not a number",
                                    attribute, text, parser->element);
}

static uint32_t take_count(struct parser *parser, const char *attribute) {
    double value = NAN;
    take_number(parser, attribute, &value);
    if (value >= 0 && value <= UINT32_MAX)
        return (uint32_t)value;
    parser->failed = !error_set(parser->error, ERROR_USAGE, "a <%s> has no valid %s",
                                parser->element, attribute);
    return 0;
}

static bool take_flag(const struct parser *parser, const char *attribute) {
    return equals(parser, attribute, "true") || equals(parser, attribute, "1");
}

static struct fmu_variable *add_named(const struct parser *parser, struct fmu_list *list) {
    RESERVE(list->items, list->capacity, list->count + 1);
    struct fmu_variable *variable = &list->items[list->count++];
    *variable =
        (struct fmu_variable){.name = NEW(char, 1), .min = NAN, .max = NAN, .type = FMU_OTHER};
    take_text(parser, "name", &variable->name);
    return variable;
}

static void take_range(struct parser *parser, struct fmu_variable *variable) {
    take_text(parser, "unit", &variable->unit);
    take_number(parser, "min", &variable->min);
    take_number(parser, "max", &variable->max);
}

static void read_definition(struct parser *parser, int depth) {
    struct fmu_list *list = &parser->description->definitions;
    struct fmu_variable *last =
        depth == 2 ? add_named(parser, list) : &list->items[list->count - 1];
    if (at(parser, "Item")) {
        last->items = memory_resize(last->items, last->n_items + 1, sizeof *last->items);
        struct fmu_item *item = &last->items[last->n_items++];
        *item = (struct fmu_item){NEW(char, 1), NAN};
        take_text(parser, "name", &item->name);
        take_number(parser, "value", &item->value);
        last->min = fmin(last->min, item->value);
        last->max = fmax(last->max, item->value);
    } else if (depth == (parser->description->version == 2 ? 3 : 2)) {
        take_range(parser, last);
    }
}

static void inherit(struct fmu_variable *variable, const struct fmu_variable *from) {
    free(variable->unit);
    variable->unit = from->unit ? memory_printf("%s", from->unit) : NULL;
    variable->min = from->min;
    variable->max = from->max;
    variable->n_items = from->n_items;
    variable->items = from->items;
}

/* The element that names the type: the variable's own in FMI 3, its child in FMI 2. */
static void read_type(struct parser *parser, struct fmu_variable *variable) {
    const struct fmu_description *description = parser->description;
    for (enum fmu_type type = 0; type < FMU_OTHER; type++) {
        const char *name = fmu_type_name(type, description->version);
        if (name && at(parser, name))
            variable->type = type;
    }
    if (at(parser, "Enumeration"))
        variable->type = description->version == 2 ? FMU_INT32 : FMU_INT64;
    const char *declared = peek(parser, "declaredType");
    for (size_t i = 0; declared && i < description->definitions.count; i++)
        if (strcmp(description->definitions.items[i].name, declared) == 0)
            inherit(variable, &description->definitions.items[i]);
    take_range(parser, variable);
    take_text(parser, "start", &variable->start);
    variable->continuous &= variable->type <= FMU_FLOAT32;
    /* Whatever the importer may set has a start value. FMI 3 gives a text's in a child. */
    variable->settable &= variable->start || variable->input ||
                          (variable->type == FMU_STRING && description->version == 3);
}

static void add_alias(struct parser *parser, struct fmu_list *list) {
    struct fmu_variable *alias = add_named(parser, list);
    const struct fmu_variable *original = alias - 1;
    char *name = alias->name;
    *alias = *original;
    alias->name = name;
    alias->unit = NULL;
    inherit(alias, original);
    alias->start = original->start ? memory_printf("%s", original->start) : NULL;
    alias->dimensions =
        alias->rank ? memory_clone(alias->dimensions, alias->rank, sizeof *alias->dimensions)
                    : NULL;
}

static void read_variable(struct parser *parser, int depth) {
    struct fmu_list *list = &parser->description->variables;
    int version = parser->description->version;
    struct fmu_variable *last =
        depth == 2 ? add_named(parser, list) : &list->items[list->count - 1];
    if (depth == 2) {
        last->reference = take_count(parser, "valueReference");
        last->input = equals(parser, "causality", "input");
        last->parameter = equals(parser, "causality", "parameter");
        last->guess = equals(parser, "initial", "approx");
        parser->description->timed_clocks |= at(parser, "Clock") && last->input &&
                                             !equals(parser, "intervalVariability", "triggered");
        last->continuous =
            !peek(parser, "variability") || equals(parser, "variability", "continuous");
        last->settable = !equals(parser, "variability", "constant") &&
                         !equals(parser, "causality", "structuralParameter") &&
                         !equals(parser, "initial", "calculated");
    }
    if (version == 2 ? depth == 3 && last->type == FMU_OTHER : depth == 2) {
        read_type(parser, last);
    } else if (depth == 3 && at(parser, "Alias")) {
        add_alias(parser, list);
    } else if (depth == 3 && at(parser, "Dimension")) {
        bool indirect = !peek(parser, "start");
        last->dimensions =
            memory_resize(last->dimensions, last->rank + 1, sizeof *last->dimensions);
        last->dimensions[last->rank++] = (struct fmu_dimension){
            indirect, take_count(parser, indirect ? "valueReference" : "start")};
    }
}

static void read_structure(struct parser *parser, int depth) {
    struct fmu_description *description = parser->description;
    if (depth == 2) {
        parser->in_derivatives = at(parser, "Derivatives");
        description->n_states += at(parser, "ContinuousStateDerivative");
        description->n_indicators += at(parser, "EventIndicator");
    } else if (depth == 3 && parser->in_derivatives) {
        description->n_states++;
    }
}

static void read_root(struct parser *parser) {
    const char *version = at(parser, "fmiModelDescription") ? peek(parser, "fmiVersion") : NULL;
    if (!version || (version[0] != '2' && version[0] != '3') || version[1] != '.') {
        parser->failed = !error_set(parser->error, ERROR_USAGE,
                                    "its FMI version is %s; export it for FMI 2.0 or 3.0",
                                    version ? version : "not stated");
        return;
    }
    struct fmu_description *description = parser->description;
    description->version = version[0] - '0';
    take_text(parser, description->version == 2 ? "guid" : "instantiationToken",
              &description->token);
    if (description->version == 2 && peek(parser, "numberOfEventIndicators"))
        description->n_indicators = take_count(parser, "numberOfEventIndicators");
}

static void read_interface(const struct parser *parser, enum fmu_interface interface) {
    struct fmu_description *description = parser->description;
    take_text(parser, "modelIdentifier", &description->interfaces[interface].identifier);
    description->interfaces[interface].once_per_process =
        take_flag(parser, "canBeInstantiatedOnlyOncePerProcess");
}

static void read_section(struct parser *parser) {
    struct fmu_description *description = parser->description;
    parser->section = at(parser, "TypeDefinitions")  ? IN_DEFINITIONS
                      : at(parser, "ModelVariables") ? IN_VARIABLES
                      : at(parser, "ModelStructure") ? IN_STRUCTURE
                                                     : IN_OTHER;
    if (at(parser, "ModelExchange")) {
        read_interface(parser, FMU_MODEL_EXCHANGE);
    } else if (at(parser, "CoSimulation")) {
        read_interface(parser, FMU_CO_SIMULATION);
        take_number(parser, "fixedInternalStepSize", &description->internal_step);
        description->variable_step = take_flag(parser, "canHandleVariableCommunicationStepSize");
    } else if (at(parser, "DefaultExperiment")) {
        take_number(parser, "startTime", &description->start_time);
        take_number(parser, "stopTime", &description->stop_time);
        take_number(parser, "stepSize", &description->step_size);
        take_number(parser, "tolerance", &description->tolerance);
    }
}

static void note_problem(void *context, const char *message, xmlParserSeverities severity,
                         xmlTextReaderLocatorPtr place) {
    struct parser *parser = context;
    if (severity == XML_PARSER_SEVERITY_ERROR && !parser->failed)
        error_set(parser->error, ERROR_USAGE, "modelDescription.xml:%d: %.*s",
                  xmlTextReaderLocatorLineNumber(place), (int)strcspn(message, "\n"), message);
}

static bool read_elements(struct parser *parser) {
    int state = 0;
    while (!parser->failed && (state = xmlTextReaderRead(parser->reader)) == 1) {
        int kind = xmlTextReaderNodeType(parser->reader);
        if (kind == XML_READER_TYPE_DOCUMENT_TYPE) /* entities could swell without bound */
            return error_set(parser->error, ERROR_USAGE, "modelDescription.xml has a DOCTYPE");
        if (kind != XML_READER_TYPE_ELEMENT)
            continue;
        parser->element = (const char *)xmlTextReaderConstLocalName(parser->reader);
        int depth = xmlTextReaderDepth(parser->reader);
        if (depth == 0)
            read_root(parser);
        else if (depth == 1)
            read_section(parser);
        else if (parser->section == IN_DEFINITIONS)
            read_definition(parser, depth);
        else if (parser->section == IN_VARIABLES)
            read_variable(parser, depth);
        else if (parser->section == IN_STRUCTURE)
            read_structure(parser, depth);
    }
    return state == 0 && !parser->failed;
}

bool fmu_description_parse(struct fmu_description *description, const char *xml, size_t size,
                           struct error *error) {
    *description = (struct fmu_description){.internal_step = NAN,
                                            .start_time = NAN,
                                            .stop_time = NAN,
                                            .step_size = NAN,
                                            .tolerance = NAN};
    struct parser parser = {.description = description, .error = error};
    error_set(error, ERROR_USAGE, "modelDescription.xml is not valid XML");
    parser.reader = xmlReaderForMemory(xml, (int)size, NULL, NULL, XML_PARSE_NONET);
    if (!parser.reader)
        return false;
    xmlTextReaderSetErrorHandler(parser.reader, note_problem, &parser);
    bool ok = read_elements(&parser);
    xmlFreeTextReader(parser.reader);
    return ok &&
           (description->interfaces[FMU_CO_SIMULATION].identifier ||
            description->interfaces[FMU_MODEL_EXCHANGE].identifier ||
            error_set(
                error, ERROR_USAGE,
                "it is for neither co-simulation nor model exchange; export it for one of them"));
}

static void free_list(struct fmu_list *list, bool owns_items) {
    for (size_t i = 0; i < list->count; i++) {
        struct fmu_variable *variable = &list->items[i];
        for (size_t j = 0; owns_items && j < variable->n_items; j++)
            free(variable->items[j].name);
        free(owns_items ? variable->items : NULL);
        free(variable->name);
        free(variable->unit);
        free(variable->start);
        free(variable->dimensions);
    }
    free(list->items);
}

void fmu_description_free(struct fmu_description *description) {
    free(description->token);
    for (enum fmu_interface i = 0; i < FMU_N_INTERFACES; i++)
        free(description->interfaces[i].identifier);
    free_list(&description->definitions, true);
    free_list(&description->variables, false);
}
