#include "analyze/function_names.h"

#include <inttypes.h>

#include "base/path.h"
#include "model/symbol.h"
#include "model/symbol_display.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

enum { MAX_HEAD_BYTES = 400, MAX_INSTANCE_BYTES = 100 };

static bool names_no_function(Str word) {
    static const char *const words[] = {"decltype", "__attribute__", "__declspec", "alignas",
                                        "requires", "noexcept",      "explicit",   "pub"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (str_equal(word, str_from(words[i])))
            return true;
    return false;
}

/* What stands before the first list of parameters; empty if that is no name. */
static Str defined_name(Str head) {
    Str name = {0};
    bool joins = false, in_operator = false;
    SymbolPiece piece;
    for (Str group = head; symbol_next_piece(&head, &piece); group = head) {
        char first = piece.text.data[0];
        if (first == '(' && !names_no_function(name))
            return str_trim(name);
        if (piece.kind == PIECE_OPEN && symbol_skip_group(&group))
            head = group;
        bool is_word = piece.kind == PIECE_WORD || piece.kind == PIECE_OPERATOR || first == '~';
        if (in_operator || (name.size > 0 && (piece.kind == PIECE_SCOPE || (joins && is_word))))
            name = str_between(name.data, head.data);
        else if (is_word)
            name = piece.text;
        else if (first != '<' && !is_space(first))
            name = STR("");
        if (first == ';' || first == '{')
            break;
        joins = piece.kind == PIECE_SCOPE || first == '~';
        in_operator |= piece.kind == PIECE_OPERATOR;
    }
    return STR("");
}

/* Unless another thread was first. */
static void remember(_Atomic(DisplayName *) *slot, const Name *symbol, Str text) {
    DisplayName *name = allocate(1, sizeof *name + text.size), *none = NULL;
    *name = (DisplayName){symbol, text.size};
    if (text.size > 0)
        memcpy(name->text, text.data, text.size);
    if (!atomic_compare_exchange_strong(slot, &none, name))
        free(name);
}

static bool recall(Buffer *out, const DisplayName *known, const Name *symbol) {
    bool found = known && known->symbol == symbol;
    if (found)
        buffer_add(out, (Str){known->text, known->size});
    return found;
}

static void add_defined_name(Buffer *out, const FileCoverage *file, uint32_t line) {
    SourceText source = {0};
    if (file->has_source && file->sources.load &&
        file->sources.load(file->sources.context, file->path, &source) &&
        source_line(&source, line).size > 0)
        buffer_add(out, defined_name(str_take(source_from(&source, line), MAX_HEAD_BYTES)));
    source_free(&source);
}

/* `out` is empty. The file is read once for all of a line's instances, which may be thousands. */
static void add_name_on_line(Buffer *out, const FileCoverage *file, uint32_t line) {
    const FunctionCounts *all = &file->records.functions;
    size_t first = functions_from(all, line);
    if (first >= LESSER(all->count, file->display_names.count) || all->items[first].line != line) {
        add_defined_name(out, file, line);
        return;
    }
    _Atomic(DisplayName *) *slot = &file->display_names.items[first].in_source;
    if (recall(out, *slot, all->items[first].symbol))
        return;
    add_defined_name(out, file, line);
    remember(slot, all->items[first].symbol, buffer_str(out));
}

/* Replaces `out` from `start` on, if the source has a name that starts with `prefix`. */
static bool take_name_from_source(Buffer *out, size_t start, const FileCoverage *file,
                                  uint32_t line, Str prefix) {
    Buffer text = {0};
    add_name_on_line(&text, file, line);
    Str name = buffer_str(&text);
    bool found = name.size > 0 && str_starts_with(name, prefix) && !str_contains(name, STR("\n"));
    if (found) {
        out->size = start;
        buffer_add(out, name);
    }
    buffer_free(&text);
    return found;
}

static bool decode_name(Buffer *out, const FileCoverage *file, const FunctionCount *function) {
    size_t start = out->size;
    if (!symbol_add_display_name(out, name_str(function->symbol)))
        return take_name_from_source(out, start, file, function->line, STR(""));
    /* The symbol of a templated conversion does not name the type that it converts to. */
    Str name = str_drop(buffer_str(out), start);
    Str own = str_contains(name, STR("operator ")) ? symbol_without_scopes(name) : STR("");
    if (!str_starts_with(own, STR("operator ")))
        return true;
    Str type = symbol_strip_parameters(own);
    if (str_ends_with(type, STR(ELLIPSIS ">"))) {
        char *tail = str_duplicate(str_drop(own, type.size));
        if (take_name_from_source(out, out->size - own.size, file, function->line,
                                  STR("operator ")))
            buffer_add_text(out, tail);
        free(tail);
    }
    return true;
}

/* The Gaps page, the Risk page and the file's own page all ask for the same names. */
bool function_add_name(Buffer *out, const FileCoverage *file, const FunctionCount *function) {
    if (!function)
        return true;
    size_t index =
        ((uintptr_t)function - (uintptr_t)file->records.functions.items) / sizeof *function;
    if (index >= file->display_names.count || !symbol_is_mangled(name_str(function->symbol)))
        return decode_name(out, file, function);
    _Atomic(DisplayName *) *slot = &file->display_names.items[index].decoded;
    if (recall(out, *slot, function->symbol))
        return true;
    size_t start = out->size;
    if (!decode_name(out, file, function))
        return false;
    remember(slot, function->symbol, str_drop(buffer_str(out), start));
    return true;
}

bool is_deleting_destructor(const Records *records, const FunctionCount *function) {
    /* The two symbols differ in one digit, so in the order of the records they are neighbours. */
    Str head = name_str(function->symbol), next = {0};
    if (function < &VECTOR_LAST(&records->functions))
        next = name_str(function[1].symbol);
    return str_strip_suffix(&head, STR("D0Ev")) && str_strip_prefix(&next, head) &&
           (str_equal(next, STR("D1Ev")) || str_equal(next, STR("D2Ev"))) &&
           symbol_is_mangled(head);
}

ListedFunction listed_profile_function(const ProfileJoin *join, uint32_t function) {
    const ProfileFunction *sampled = &join->profile->functions.items[function];
    const FunctionMatch *match = &join->matches.items[function];
    ListedFunction listed = {
        .symbol = name_str(sampled->symbol),
        .path = name_str(match->place.path ? match->place.path : match->spelled_file),
        .module = name_str(sampled->module),
        .line = match->place.line,
        .entry = sampled->entry,
        .inlined = sampled->inlined};
    /* A clone or a stub has samples of its own, and so keeps its suffix. */
    Str plain = symbol_strip_clone(symbol_strip_clone_marks(listed.symbol));
    if (match->share != PROFILE_NONE && str_ends_with(listed.symbol, plain)) {
        listed.file = join->shares.items[match->share].file;
        listed.function = join->shares.items[match->share].function;
        listed.symbol = name_str(listed.function->symbol);
        listed.entry = 0;
    }
    return listed;
}

typedef enum { BY_INSTANCE, BY_PLACE, BY_MODULE, BY_HASH, DISTINCTION_COUNT } Distinction;

/* Appends the name with one more distinction, or as it is if that is not known. */
static void add_distinction(Buffer *out, const ListedFunction *listed, Distinction distinction) {
    Str symbol = listed->symbol;
    if (distinction == BY_INSTANCE) {
        /* So long a symbol seldom gives a short name, and takes long to decode. */
        if (symbol.size <= 2 * MAX_INSTANCE_BYTES && symbol_add_instance_name(out, symbol) &&
            out->size <= MAX_INSTANCE_BYTES)
            return;
        out->size = 0;
        buffer_add(out, listed->name);
        return;
    }
    buffer_add(out, listed->name);
    if (distinction == BY_HASH) { /* only for telling apart by eye */
        if (!str_strip_suffix(&symbol, STR("D0Ev")) && !str_strip_suffix(&symbol, STR("D1Ev")))
            str_strip_suffix(&symbol, STR("D2Ev")); /* one destructor */
        buffer_format(out, " #%05" PRIx64, (str_hash(symbol) + listed->entry) & 0xfffff);
        return;
    }
    Str place = path_base_name(distinction == BY_PLACE ? listed->path : listed->module);
    if (place.size > 0 && distinction == BY_PLACE && listed->line > 0)
        buffer_format(out, " (%.*s:%" PRIu32 ")", STR_SHOWN(place), listed->line);
    else if (place.size > 0)
        buffer_format(out, " (%.*s)", STR_SHOWN(place));
}

static void tell_apart(ListedFunction *functions, size_t count, Distinction distinction,
                       Arena *arena) {
    Map first_by_name = {0};
    Arena scratch = {0};
    size_t *firsts = ARENA_NEW(&scratch, size_t, count);
    bool *shared = ARENA_NEW(&scratch, bool, count), *differs = ARENA_NEW(&scratch, bool, count);
    Str *longer = ARENA_NEW(&scratch, Str, count);
    for (size_t i = 0; i < count; i++) {
        firsts[i] =
            map_index(&first_by_name, str_hash(functions[i].name) + functions[i].inlined, i);
        shared[firsts[i]] |= firsts[i] != i;
    }
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        if (!shared[firsts[i]])
            continue;
        text.size = 0;
        add_distinction(&text, &functions[i], distinction);
        longer[i] = arena_copy(&scratch, buffer_str(&text));
        differs[firsts[i]] |= !str_equal(longer[i], longer[firsts[i]]);
    }
    for (size_t i = 0; i < count; i++)
        if (differs[firsts[i]])
            functions[i].name = arena_copy(arena, longer[i]);
    buffer_free(&text);
    arena_free(&scratch);
    map_free(&first_by_name);
}

void functions_name_apart(ListedFunction *functions, size_t count, Arena *arena) {
    Buffer text = {0};
    for (ListedFunction *listed = functions; listed < functions + count; listed++) {
        if (listed->name.size > 0)
            continue;
        text.size = 0;
        if (listed->function)
            function_add_name(&text, listed->file, listed->function);
        else
            symbol_add_display_name(&text, listed->symbol);
        listed->name = arena_copy(arena, buffer_str(&text));
    }
    for (Distinction distinction = 0; distinction < DISTINCTION_COUNT; distinction++)
        tell_apart(functions, count, distinction, arena);
    for (ListedFunction *listed = functions; listed < functions + count; listed++) {
        if (!listed->inlined)
            continue;
        text.size = 0;
        buffer_add(&text, listed->name);
        buffer_add_text(&text, " (inlined)");
        listed->name = arena_copy(arena, buffer_str(&text));
    }
    buffer_free(&text);
}

const ListedFunction *profile_functions_named(const ProfileJoin *join, Arena *arena) {
    size_t count = join->profile->functions.count;
    ListedFunction *listed = ARENA_NEW(arena, ListedFunction, count);
    for (size_t i = 0; i < count; i++)
        listed[i] = listed_profile_function(join, (uint32_t)i);
    functions_name_apart(listed, count, arena);
    return listed;
}

void table_use_display_names(Table *table, size_t top) {
    size_t name = table_column(table, "name"), symbol = table_column(table, "symbol"),
           count = top ? LESSER(top, table_row_count(table)) : table_row_count(table);
    if (name == SIZE_MAX || symbol == SIZE_MAX)
        return;
    ListedFunction *listed = allocate_zeroed(count, sizeof *listed);
    for (size_t row = 0; row < count; row++)
        if (table_row(table, row)[symbol].type == CELL_TEXT)
            listed[row].symbol = table_row(table, row)[symbol].text;
    functions_name_apart(listed, count, &table->arena);
    for (size_t row = 0; row < count; row++)
        if (listed[row].name.size > 0)
            table->cells.items[row * table->columns.count + name].text = listed[row].name;
    free(listed);
}
