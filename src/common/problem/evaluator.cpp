#include <muParser.h>

#include <memory>
#include <string>

extern "C" {
#include "common/problem/evaluator.h"

#include "common/problem/functions.h"
}

struct evaluator {
    mu::Parser parser;
};

static void define_functions(mu::Parser &parser) {
    parser.ClearFun();
    parser.ClearConst();
    for (const function *entry = functions; entry->name; entry++) {
        if (entry->of_one)
            parser.DefineFun(entry->name, entry->of_one);
        else if (entry->of_two)
            parser.DefineFun(entry->name, entry->of_two);
        else if (entry->of_many)
            parser.DefineFun(entry->name, entry->of_many);
        else
            parser.DefineConst(entry->name, entry->constant);
    }
}

evaluator *evaluator_create(const char *expression, size_t n_variables, double *variables,
                            struct error *error) {
    auto made = std::make_unique<evaluator>();
    try {
        made->parser.EnableOptimizer(false);
        define_functions(made->parser);
        for (size_t v = 0; v < n_variables; v++)
            made->parser.DefineVar("v" + std::to_string(v), &variables[v]);
        made->parser.SetExpr(expression);
        made->parser.Eval(); // it parses on first use
        return made.release();
    } catch (const mu::ParserError &refusal) {
        // Its positions are not those in the user's text, so they would mislead.
        const std::string &message = refusal.GetMsg();
        error_set(error, ERROR_USAGE, "%s", message.substr(0, message.find(" at ")).c_str());
        return nullptr;
    }
}

void evaluator_free(evaluator *evaluator) {
    delete evaluator;
}

double evaluator_run(const evaluator *evaluator) {
    return evaluator->parser.Eval();
}
