/* One print holds a line's function, its text and the two lines of code above it. The other holds
 * its function, its text, the line that it is indented under, and "the second of three like it".
 * An edit above changes the first, and a copy changes the second; only reviewed code keeps one. */
#include "analyze/gaps/prints.h"

#include "analyze/gaps/text.h"
#include "analyze/gaps/trace.h"
#include "analyze/gaps/words.h"

typedef struct {
    uint64_t own; /* of the function and the text */
    uint64_t above, outer;
    uint64_t repeat;
    size_t indent;
} LineFacts;

typedef struct {
    const FileCoverage *file;
    SourceText source;
    VECTOR(LineFacts) lines;
    Map repeats;
    const FunctionCount *named;
    uint64_t name_hash;
    Buffer scratch;
} Printer;

/* The same on machines of either byte order. */
static uint64_t mix(uint64_t a, uint64_t b) {
    char bytes[16];
    for (int i = 0; i < 8; i++) {
        bytes[i] = (char)(a >> 8 * i);
        bytes[8 + i] = (char)(b >> 8 * i);
    }
    return str_hash((Str){bytes, sizeof bytes});
}

static uint64_t scope_of(Printer *printer, uint32_t line) {
    const FunctionCount *function = function_around(&printer->file->records, line);
    if (function != printer->named || printer->name_hash == 0)
        printer->name_hash =
            mix(str_hash(printer->file->name), function_stable_hash(&printer->scratch, function));
    printer->named = function;
    return printer->name_hash;
}

static bool says_something(Str line) {
    line = str_trim(line);
    return line.size > 1 && !str_starts_with(line, STR("//")) &&
           !str_starts_with(line, STR("/*")) && !str_starts_with(line, STR("* ")) &&
           !str_starts_with(line, STR("*/"));
}

static void read_facts(Printer *printer) {
    uint32_t count = (uint32_t)source_line_count(&printer->source);
    VECTOR_ZEROED(&printer->lines, (size_t)count + 1);
    map_clear(&printer->repeats);
    LineFacts *lines = printer->lines.items;
    Indices open = {0};
    uint64_t last = 0, before_last = 0, scope = 0;
    for (uint32_t line = 1; line <= count; line++) {
        Str text = source_line(&printer->source, line);
        LineFacts *facts = &lines[line];
        if (scope_of(printer, line) != scope)
            last = before_last = open.count = 0;
        scope = scope_of(printer, line);
        facts->own = mix(scope, text_hash(text, &printer->scratch));
        facts->above = mix(last, before_last);
        facts->repeat = map_index(&printer->repeats, facts->own, 0);
        map_set(&printer->repeats, facts->own, (size_t)facts->repeat + 1);
        if (!says_something(text))
            continue;
        facts->indent = text_indent(text);
        while (open.count > 0 && lines[VECTOR_LAST(&open)].indent >= facts->indent)
            open.count--;
        facts->outer = open.count > 0 ? lines[VECTOR_LAST(&open)].own : 0;
        VECTOR_PUSH(&open, line);
        before_last = last;
        last = facts->own;
    }
    VECTOR_FREE(&open);
}

/* Without its text, a line has only its distance from the function's start. */
static LinePrint print_of(Printer *printer, uint32_t line) {
    if (line >= printer->lines.count || line == 0) {
        uint64_t scope = scope_of(printer, line);
        uint64_t hash = mix(scope, line - (printer->named ? printer->named->line : 0));
        return (LinePrint){(uint32_t)hash, (uint32_t)(hash >> 32)};
    }
    const LineFacts *facts = &printer->lines.items[line];
    uint64_t place = mix(facts->repeat, map_get(&printer->repeats, facts->own));
    return (LinePrint){(uint32_t)mix(facts->own, facts->above),
                       (uint32_t)mix(mix(facts->own, facts->outer), place)};
}

static Pin pin_of(Printer *printer, const Gap *gap, Arena *arena) {
    LinePrint *prints = ARENA_NEW(arena, LinePrint, (size_t)gap->line_count + 1);
    Pin pin = {.prints = prints, .count = 1};
    if (gap->line_count == 0 || gap->guard.file == gap->file)
        prints[0] = print_of(printer, gap->line_count == 0 ? gap->line : gap->guard.line);
    for (int pass = 0; pass < 2 && pin.count == 1; pass++)
        for (uint32_t i = 0; i < gap->line_count; i++)
            if (pass == 1 || !text_is_closing_brace(source_line(&printer->source, gap->lines[i])))
                prints[pin.count++] = print_of(printer, gap->lines[i]);
    return pin;
}

Pin *gaps_print(const GapList *list, SourceProvider sources, Arena *arena) {
    Pin *pins = allocate(list->found.count, sizeof *pins);
    Printer printer = {0};
    for (size_t i = 0; i < list->found.count; i++) {
        const Gap *gap = &list->found.items[i];
        if (printer.file == NULL || gap->file != printer.file) {
            printer.file = gap->file;
            printer.name_hash = 0;
            sources.load(sources.context, gap->file->path, &printer.source);
            read_facts(&printer);
        }
        pins[i] = pin_of(&printer, gap, arena);
    }
    source_free(&printer.source);
    VECTOR_FREE(&printer.lines);
    map_free(&printer.repeats);
    buffer_free(&printer.scratch);
    return pins;
}
