#include "master/search/methods/auto.h"
#include "master/search/methods/pipeline.h"

const struct method *method_find(enum search_method method) {
    return method == METHOD_AUTO ? &auto_method : &pipeline_method;
}
