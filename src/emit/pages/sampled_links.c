#include "emit/pages/sampled_links.h"

#include "base/path.h"
#include "model/symbol.h"
#include "model/symbol_match.h"

static const SourceText *text_of(SampledLinks *links, const Name *path) {
    size_t index = map_index(&links->text_by_path, name_key(path), links->texts.count);
    if (index == links->texts.count) {
        VECTOR_PUSH(&links->texts, (SourceText){0});
        links->sources.load(links->sources.context, path, &VECTOR_LAST(&links->texts));
    }
    return &links->texts.items[index];
}

static bool is_word_byte(char c) {
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* The last word outside brackets: `pick` in "sched::Queue<int>::pick(int)". A call operator, as of
 * a lambda, goes by the word before it. */
static Str own_word(Str name) {
    Str word = {0};
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        size_t start = i;
        while (i < name.size && is_word_byte(name.data[i]))
            i++;
        Str found = {name.data + start, i - start};
        if (depth == 0 && str_equal(found, STR("operator")))
            return word.size > 0 ? word : found;
        if (depth == 0 && found.size > 0 && !str_equal(found, STR("const")))
            word = found;
        if (i == name.size)
            break;
        char c = name.data[i];
        depth += c == '<' || c == '(' || c == '[' || c == '{';
        depth -= depth > 0 && (c == '>' || c == ')' || c == ']' || c == '}');
    }
    return word;
}

static bool has_word(Str text, Str word) {
    for (size_t at = 0, skipped; (skipped = str_find(str_drop(text, at), word)) != STR_NOT_FOUND;
         at++) {
        at += skipped;
        size_t end = at + word.size;
        if ((at == 0 || !is_word_byte(text.data[at - 1])) &&
            (end == text.size || !is_word_byte(text.data[end])))
            return true;
    }
    return false;
}

static bool could_hold(const SourceText *text, uint32_t line, const Name *symbol) {
    Buffer name = {0};
    symbol_demangle(&name, symbol_strip_clone(name_str(symbol), NULL), SYMBOL_BRIEF, NULL);
    Str word = own_word(buffer_str(&name));
    bool holds = line <= source_line_count(text) && word.size > 0 &&
                 has_word(buffer_str(&text->bytes), word);
    buffer_free(&name);
    return holds;
}

Str sampled_url(SampledLinks *links, const Name *file, uint32_t line, const Name *symbol) {
    const Name *path = links->sources.locate(links->sources.context, name_str(file));
    if (path_folder(name_str(file)).size == 0 &&
        !(path && could_hold(text_of(links, path), line, symbol)))
        return STR("");
    site_add_source(links->site, path);
    return site_source_url(links->site, path, line);
}

void sampled_links_free(SampledLinks *links) {
    VECTOR_EACH (SourceText, text, &links->texts)
        source_free(text);
    VECTOR_FREE(&links->texts);
    map_free(&links->text_by_path);
}
