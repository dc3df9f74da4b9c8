#include "analyze/change/changed_source.h"

#include "base/number.h"

static bool has_line_in(const LineCounts *lines, LineRange range) {
    size_t at = lines_from(lines, range.first);
    return at < lines->count && lines->items[at].line <= range.last;
}

static bool was_compiled(const FileCoverage *file, LineRange range) {
    return file &&
           (has_line_in(&file->records.lines, range) || has_line_in(&file->excluded, range));
}

static bool has_counts(const FileCoverage *file, const Definition *definition) {
    return was_compiled(file, (LineRange){definition->head_line, definition->lines.last});
}

static bool may_be_switched_off(const FileCoverage *file, const Definition *definition) {
    return definition->conditional.last != 0 && !was_compiled(file, definition->conditional);
}

static void add_range(LineRanges *ranges, LineRange range) {
    if (ranges->count > 0 && VECTOR_LAST(ranges).last >= range.first)
        VECTOR_LAST(ranges).last = GREATER(VECTOR_LAST(ranges).last, range.last);
    else
        VECTOR_PUSH(ranges, range);
}

/* A header's functions are emitted only where they are used, so there a part without counts says
 * nothing about its #if, unless the change brought that. Nor does it in a file without any data. */
static void find_unused_functions(ChangedSource *changed, const FilePair *pair) {
    VECTOR_EACH (const Definition, definition, &changed->statements.definitions) {
        uint32_t directive = definition->conditional.first;
        if (!has_counts(pair->now, definition) &&
            (!may_be_switched_off(pair->now, definition) ||
             ((!pair->now || path_is_header(name_str(pair->path))) &&
              !patch_adds(pair->patch, directive, directive))))
            add_range(&changed->unused_functions,
                      (LineRange){definition->head_line, definition->lines.last});
    }
}

/* 0 if the patch adds none of its tokens, or only on excluded lines. */
static uint32_t first_added_line(const Statements *file, const Statement *statement,
                                 const FilePair *pair) {
    uint32_t seen = 0;
    for (uint32_t at = statement->first_token; at < statement->end_token; at++) {
        uint32_t line = token_line(&file->tokens.code, at);
        if (line != seen && patch_adds(pair->patch, line, line) &&
            !(pair->now && line_ranges_contain(&pair->now->excluded_ranges, line)))
            return line;
        seen = line;
    }
    return 0;
}

/* The record nearest above the added line, else below; 0 if an added line has one of its own. */
static uint32_t counted_line(const FilePair *pair, LineRange statement, uint32_t added) {
    const LineCounts *lines = &pair->now->records.lines;
    uint32_t found = 0;
    for (size_t i = lines_from(lines, statement.first);
         i < lines->count && lines->items[i].line <= statement.last; i++) {
        uint32_t line = lines->items[i].line;
        if (patch_adds(pair->patch, line, line))
            return 0;
        found = found == 0 || line < added ? line : found;
    }
    return found;
}

static void read_edited_statements(ChangedSource *changed, const FilePair *pair, bool is_c) {
    const Statements *file = &changed->statements;
    const Definition *last_unused = NULL;
    VECTOR_EACH (const Statement, statement, &file->statements) {
        uint32_t added = first_added_line(file, statement, pair);
        const Definition *definition = &file->definitions.items[statement->definition];
        if (added == 0 || (definition->is_constant && !has_counts(pair->now, definition)))
            continue;
        changed->adds_statements = true;
        changed->adds_decision |= statement_decides(file, statement);
        if (!is_c || !pair->now)
            continue;
        LineRange lines = statement_lines(file, statement);
        uint32_t counted = counted_line(pair, lines, added);
        if (counted != 0)
            add_range(&changed->counted_lines, (LineRange){counted, counted});
        if (lines.first != lines.last)
            add_range(&changed->edited_statements, lines);
        if (has_counts(pair->now, definition) || may_be_switched_off(pair->now, definition))
            continue;
        changed->added_unused_count++;
        if (definition != last_unused)
            VECTOR_PUSH(&changed->added_unused, added);
        last_unused = definition;
    }
}

/* All that can be told of a language that covlap does not know. */
static bool adds_more_than_comments(const SourceText *source, const FilePatch *patch) {
    VECTOR_EACH (const Edit, edit, &patch->edits)
        for (uint32_t i = 0; i < edit->added && edit->new_line + i <= source_line_count(source);
             i++) {
            Str text = str_trim(source_line(source, edit->new_line + i));
            if (text.size > 0 && !strchr("#!*/", text.data[0]))
                return true;
        }
    return false;
}

void changed_source_read(ChangedSource *changed, const SourceProvider *sources,
                         const FilePair *pair) {
    changed->counted_lines.count = changed->edited_statements.count = 0;
    changed->unused_functions.count = changed->added_unused.count = 0;
    changed->added_unused_count = 0;
    changed->adds_statements = changed->adds_decision = false;
    changed->has_text = pair->path && (!pair->now || pair->now->has_source) && sources->load &&
                        sources->load(sources->context, pair->path, &changed->source);
    Str path = name_str(pair->path);
    LanguageId language = language_of(path)->id;
    if (!changed->has_text) {
        changed->adds_statements = patch_adds(pair->patch, 1, UINT32_MAX) &&
                                   !(language == LANGUAGE_CXX && path_is_header(path));
    } else if (language == LANGUAGE_OTHER) {
        changed->adds_statements =
            pair->patch && adds_more_than_comments(&changed->source, pair->patch);
    } else {
        statements_read(&changed->statements, &changed->source, path);
        if (pair->patch)
            read_edited_statements(changed, pair, language <= LANGUAGE_CXX);
        if (pair->before && language <= LANGUAGE_CXX)
            find_unused_functions(changed, pair);
    }
}

void changed_source_free(ChangedSource *changed) {
    source_free(&changed->source);
    statements_free(&changed->statements);
    VECTOR_FREE(&changed->counted_lines);
    VECTOR_FREE(&changed->edited_statements);
    VECTOR_FREE(&changed->unused_functions);
    VECTOR_FREE(&changed->added_unused);
}
