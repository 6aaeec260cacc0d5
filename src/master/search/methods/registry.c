#include "master/search/methods/methods.h"

const struct method *method_find(enum search_method method) {
    static const struct method *const methods[METHOD_COUNT] = {
        [METHOD_AUTO] = &sample_method,
        [METHOD_SAMPLE] = &sample_method,
    };
    return methods[method] ? methods[method] : &sample_method;
}
