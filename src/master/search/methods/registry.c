#include "master/search/methods/multistart.h"
#include "master/search/methods/pipeline.h"

const struct method *method_find(enum search_method method) {
    return method == METHOD_AUTO ? &multistart_method : &pipeline_method;
}
