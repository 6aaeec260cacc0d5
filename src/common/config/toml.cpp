extern "C" {
#include "common/config/toml.h"

#include "common/base/memory.h"
}

#include <algorithm>
#include <memory>
#include <sstream>
#include <string_view>
#include <vector>

#if __has_include(<toml++/toml.hpp>)
#include <toml++/toml.hpp>
#else
#include <toml++/toml.h>
#endif

namespace {

struct refusal {
    size_t line;
    std::string cause;
};

refusal too_deep(size_t line) {
    return {line, "nested deeper than the limit of " + std::to_string(TOML_MAX_DEPTH) + " levels"};
}

/* Where the string or comment that starts at `at` ends. */
size_t skip_text(std::string_view text, size_t at) {
    char quote = text[at];
    if (quote == '#')
        return std::min(text.find('\n', at), text.size()) - 1;
    std::string end(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
    for (at += end.size(); at < text.size() && text.substr(at, end.size()) != end; at++)
        at += quote == '"' && text[at] == '\\';
    while (end.size() == 3 && at + 3 < text.size() && text[at + 3] == quote)
        at++;
    return at + end.size() - 1;
}

/* toml++ recurses once for each part of a dotted key, with no limit of its own. */
void check_dotted_keys(std::string_view text) {
    size_t dots = 0;
    for (size_t at = 0; at < text.size(); at++) {
        char c = text[at];
        if (c == '#' || c == '"' || c == '\'')
            at = skip_text(text, at);
        else if (c == '\n' || c == ',' || c == '=')
            dots = 0;
        else if (c == '.' && ++dots > TOML_MAX_DEPTH)
            throw too_deep(1 + std::count(text.begin(), text.begin() + at, '\n'));
    }
}

const char *c_text(std::string_view text, size_t line) {
    if (text.find('\0') != std::string_view::npos)
        throw refusal{line, "text cannot hold \\u0000"};
    return text.data();
}

void fill(config_node *node, const toml::node &value, size_t depth);

void add(config_node *parent, const char *key, size_t line, const toml::node &value, size_t depth) {
    config_node *item = node_new(NODE_TABLE, key, line);
    item->column = value.source().begin.column;
    node_add(parent, item);
    fill(item, value, depth + 1);
}

/* toml++ sorts a table by key, so the written order comes from the keys' positions. */
void fill_table(config_node *node, const toml::table &table, size_t depth) {
    std::vector<std::pair<const toml::key *, const toml::node *>> entries;
    for (auto &&[key, value] : table)
        entries.emplace_back(&key, &value);
    std::sort(entries.begin(), entries.end(), [](const auto &a, const auto &b) {
        return a.first->source().begin < b.first->source().begin;
    });
    for (auto [key, value] : entries) {
        size_t line = key->source().begin.line;
        add(node, c_text(key->str(), line), line, *value, depth);
    }
}

void fill(config_node *node, const toml::node &value, size_t depth) {
    if (depth > TOML_MAX_DEPTH)
        throw too_deep(node->line);
    if (const auto *table = value.as_table()) {
        fill_table(node, *table, depth);
    } else if (const auto *array = value.as_array()) {
        node->kind = NODE_ARRAY;
        for (const toml::node &item : *array)
            add(node, nullptr, item.source().begin.line, item, depth);
    } else if (const auto *text = value.as_string()) {
        node->kind = NODE_TEXT;
        node->text = memory_printf("%s", c_text(text->get(), node->line));
    } else if (const auto *integer = value.as_integer()) {
        node->kind = NODE_INTEGER;
        node->integer = integer->get();
        node->number = static_cast<double>(node->integer);
        node->text = memory_printf("%s", std::to_string(node->integer).c_str());
    } else if (const auto *real = value.as_floating_point()) {
        node->kind = NODE_REAL;
        node->number = real->get();
    } else if (const auto *flag = value.as_boolean()) {
        node->kind = NODE_FLAG;
        node->flag = flag->get();
    } else {
        std::ostringstream written;
        value.visit([&](const auto &date) { written << date; });
        node->kind = NODE_DATE;
        node->text = memory_printf("%s", written.str().c_str());
    }
}

std::string line_of(const char *text, size_t number) {
    std::istringstream lines(text);
    std::string line;
    while (number > 0 && std::getline(lines, line))
        number--;
    return line.substr(0, std::min<size_t>(line.find('\r'), 200));
}

} // namespace

config_node *toml_parse(const char *name, const char *text, struct error *error) {
    std::unique_ptr<config_node, void (*)(config_node *)> root(node_new(NODE_TABLE, nullptr, 0),
                                                               node_free);
    try {
        check_dotted_keys(text);
        fill(root.get(), toml::parse(std::string_view(text)), 0);
        return root.release();
    } catch (const refusal &refused) {
        error_set(error, ERROR_USAGE, "%s:%zu: %s", name, refused.line, refused.cause.c_str());
    } catch (const toml::parse_error &failure) {
        size_t line = failure.source().begin.line;
        error_set(error, ERROR_USAGE,
                  "%s:%zu: not valid TOML: %s\n    %s\n"
                  "Write numbers like 0.5 or 1e-3 and text in straight \"quotes\", give each key "
                  "once, and save as UTF-8.",
                  name, line, failure.what(), line_of(text, line).c_str());
    }
    return nullptr;
}

toml_cursor toml_cursor_at_start(const char *text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string_view all(text);
    size_t skipped = all.rfind(byte_order_mark, 0) == 0 ? byte_order_mark.size() : 0;
    return {text + skipped, text + all.size(), 1, 1};
}

const char *toml_find_value(toml_cursor *cursor, const config_node *node, size_t *length) {
    if (node->kind == NODE_TABLE || node->kind == NODE_ARRAY)
        return nullptr;
    auto place = [](const auto *thing) { return std::pair(thing->line, thing->column); };
    while (cursor->at < cursor->end && place(cursor) < place(node)) {
        bool line_ends = *cursor->at++ == '\n';
        while ((*cursor->at & 0xC0) == 0x80) /* the rest of a UTF-8 character */
            cursor->at++;
        cursor->line += line_ends;
        cursor->column = line_ends ? 1 : cursor->column + 1;
    }
    if (place(cursor) != place(node))
        return nullptr;
    std::string_view rest(cursor->at, cursor->end - cursor->at);
    size_t end = node->kind == NODE_TEXT ? skip_text(rest, 0) + 1 : rest.find_first_of(",]}#\r\n");
    *length = rest.substr(0, end).find_last_not_of(" \t") + 1;
    return cursor->at;
}
