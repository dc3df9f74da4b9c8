/* Producers differ in which line of a function's head they give, and macros and the compiler make
 * functions that the text never names. So only what no producer would write counts. */
#include "merge/source_fit.h"

#include "model/symbol.h"
#include "model/symbol_parts.h"
#include "source/language.h"

enum { HEAD_LINES = 12, MAX_NAMES_SOUGHT = 2 };

static bool holds_no_code(Str line) {
    line = str_trim(line);
    return line.size == 0 || str_starts_with(line, STR("//")) ||
           (str_starts_with(line, STR("#include")) && str_contains(line, STR("<"))) ||
           (str_starts_with(line, STR("/*")) &&
            (!str_contains(line, STR("*/")) || str_find(line, STR("*/")) + 2 == line.size));
}

static bool is_named_near(const SourceText *source, Str name, uint32_t line) {
    for (uint32_t at = line; at > 0 && line - at < HEAD_LINES; at--)
        if (symbol_is_mentioned(name, source_line(source, at)))
            return true;
    return false;
}

/* A statement inside a body, as opposed to a head or a macro that stands for a function. */
static bool is_plain_statement(Str line) {
    Str code = str_trim(line);
    for (size_t i = 1; i < code.size; i++)
        if (code.data[i - 1] >= 'A' && code.data[i - 1] <= 'Z' && code.data[i] >= 'A' &&
            code.data[i] <= 'Z')
            return false;
    return str_equal(code, STR("}")) ||
           (code.data > line.data && str_ends_with(code, STR(";")) &&
            !str_contains(code, STR("{")) && !str_contains(code, STR("default")));
}

static bool has_moved(const FunctionCount *function, const SourceText *source, Buffer *name) {
    name->size = 0;
    symbol_demangle(name, name_str(function->symbol), SYMBOL_BRIEF, NULL);
    Str own = symbol_without_scopes(buffer_str(name));
    return own.size > 0 && own.data[0] != '_' && own.data[0] != '~' &&
           !str_contains(own, STR("operator")) && !is_named_near(source, own, function->line) &&
           symbol_is_mentioned(own, buffer_str(&source->bytes));
}

uint32_t source_misfit(const FileCoverage *file, const SourceText *source) {
    const Records *records = &file->records;
    LanguageId language = language_of(file->name)->id;
    if (language == LANGUAGE_OTHER || language == LANGUAGE_JAVA) /* as from grammars, or inlined */
        return 0;
    if (records->lines.count > 0 &&
        VECTOR_LAST(&records->lines).line > source_line_count(source) + 1)
        return VECTOR_LAST(&records->lines).line;
    Buffer name = {0};
    uint32_t misfit = 0, sought = 0;
    for (size_t i = functions_from(&records->functions, 1); i < records->functions.count && !misfit;
         i++) {
        const FunctionCount *function = &records->functions.items[i];
        if ((i > 0 && function[-1].line == function->line) || language > LANGUAGE_CXX ||
            str_contains(str_take(name_str(function->symbol), 32), STR("__")))
            continue;
        Str line = source_line(source, function->line);
        if (holds_no_code(line) || (is_plain_statement(line) && sought++ < MAX_NAMES_SOUGHT &&
                                    has_moved(function, source, &name)))
            misfit = function->line;
    }
    buffer_free(&name);
    return misfit;
}
