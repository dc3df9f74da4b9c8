#include "analyze/gaps/macro_uses.h"

#define SEVERAL (MAP_ABSENT - 1)

static bool has_condition(const Gap *gap) {
    return gap->guard.condition.text.size > 0;
}

static void read_definitions(MacroUses *uses, const Gathering *gathering, Map *own) {
    const Tokens *all = &gathering->tokens.directives;
    const LineCounts *lines = &gathering->file->records.lines;
    for (uint32_t at = 0; at < tokens_count(all); at++) {
        if (token_mark(all, at) != MARK_DIRECTIVE || token_mark(all, at + 1) != MARK_WORD)
            continue;
        uint64_t name = str_hash(token_text(all, at + 1));
        map_set(own, name, 0);
        uint32_t body = at + 2;
        while (token_line(all, body) == token_line(all, at) &&
               token_mark(all, body + 1) != MARK_DIRECTIVE &&
               !line_find(lines, token_line(all, body)))
            body++;
        const LineCount *line = token_mark(all, body) == MARK_DIRECTIVE
                                    ? NULL
                                    : line_find(lines, token_line(all, body));
        uint32_t number = line ? gathering->gap_numbers.items[line - lines->items] : 0;
        const Gap *gap = number ? &gathering->gaps.items[number - 1].gap : NULL;
        if (gap && gap->in_macro && !has_condition(gap))
            VECTOR_PUSH(&uses->defined, (NameInGap){name, number - 1, true});
    }
}

static void read_uses(MacroUses *uses, const Gathering *gathering, uint32_t index, const Map *own,
                      Map *known) {
    const Gap *gap = &gathering->gaps.items[index].gap;
    const Tokens *code = &gathering->tokens.code;
    for (uint32_t i = 0; i < gap->line_count; i++)
        for (uint32_t at = tokens_from_line(&gathering->tokens, gap->lines[i]);
             token_line(code, at) == gap->lines[i]; at++) {
            if (token_mark(code, at) != MARK_WORD)
                continue;
            uint64_t name = str_hash(token_text(code, at));
            size_t place = map_index(known, name, uses->used.count);
            if (place == uses->used.count)
                VECTOR_PUSH(&uses->used,
                            (NameInGap){name, index, map_get(own, name) != MAP_ABSENT});
            else if (has_condition(gap) &&
                     !has_condition(&gathering->gaps.items[uses->used.items[place].gap].gap))
                uses->used.items[place].gap = index;
        }
}

void macro_uses_read(MacroUses *uses, const Gathering *gathering) {
    if (gathering->file->records.regions.count == 0 || !gathering->tokens.language->directives)
        return;
    Map own = {0}, known = {0};
    read_definitions(uses, gathering, &own);
    for (uint32_t i = 0; i < gathering->gaps.count; i++)
        read_uses(uses, gathering, i, &own, &known);
    map_free(&own);
    map_free(&known);
}

static void tie(Gap *gaps, size_t macro, size_t user) {
    Gap *gap = &gaps[macro];
    if (gap->used_in != 0 && (has_condition(gap) || !has_condition(&gaps[user])))
        return;
    gap->used_in = (uint32_t)user + 1;
    if (has_condition(&gaps[user])) {
        gap->guard = gaps[user].guard;
        gap->guard.shared = true;
    }
}

/* A file means its own macro, or else that of the one header which has a gap for the name. */
void macro_uses_tie(MacroUses *files, size_t count, Gap *gaps) {
    Map in_headers = {0}, in_file = {0};
    for (const MacroUses *file = files; file < files + count; file++)
        VECTOR_EACH (const NameInGap, macro, &file->defined) {
            size_t gap = file->first_gap + macro->gap;
            if (path_is_header(gaps[gap].file->name) &&
                map_index(&in_headers, macro->name, gap) != gap)
                map_set(&in_headers, macro->name, SEVERAL);
        }
    for (MacroUses *file = files; file < files + count; file++) {
        VECTOR_EACH (const NameInGap, macro, &file->defined)
            map_set(&in_file, macro->name, file->first_gap + macro->gap);
        VECTOR_EACH (const NameInGap, use, &file->used) {
            size_t macro = map_get(use->is_own ? &in_file : &in_headers, use->name);
            if (macro < SEVERAL)
                tie(gaps, macro, file->first_gap + use->gap);
        }
        map_free(&in_file);
        VECTOR_FREE(&file->defined);
        VECTOR_FREE(&file->used);
    }
    map_free(&in_headers);
}
