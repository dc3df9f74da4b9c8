#include "base/dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/debug_sections.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/number.h"
#include "base/path.h"
#include "base/search.h"

typedef struct {
    uint64_t start, end;
    size_t owner; /* the index of a unit, or of one of a unit's functions */
} Span;

typedef VECTOR(Span) Spans;

/* GCC puts most functions at the top of their unit, and clang in namespaces. */
typedef enum { SEARCH_NONE, SEARCH_NAMESPACES, SEARCH_EVERYTHING } Search;

typedef struct {
    Dwarf_Die root; /* under -gsplit-dwarf, the skeleton */
    Search searched;
    VECTOR(Dwarf_Die) functions;
    Spans spans;
} Unit;

struct DebugInfo {
    int descriptor;
    Elf *elf;
    Arena sections;
    Dwarf *dwarf;
    NamePool *names;
    VECTOR(Unit) units;
    Spans spans;
    /* Both go from an address in libdw's memory to an index into `known`. */
    Map files, functions;
    VECTOR(const Name *) known;
    DebugFrames scopes; /* each function and inlined call that was found */
    CodePositions positions;
    Map seen_scopes, seen_positions;
    bool lacks_split_units;
    Buffer text;
};

static void add_spans(Spans *spans, Dwarf_Die *die, size_t owner) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end) /* linkers move discarded code to 0 or 1 */
            VECTOR_PUSH(spans, (Span){start, end, owner});
}

/* Several units can describe one copy of an inline function. The first is the one that was linked,
 * so it goes last, where a search ends. */
static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(b->owner, a->owner);
}

static const Span *find_span(const Spans *spans, uint64_t address) {
    LOWER_BOUND(low, spans->count, spans->items[low].start <= address);
    for (size_t i = low; i-- > 0 && spans->items[i].start == spans->items[low - 1].start;)
        if (address < spans->items[i].end)
            return &spans->items[i];
    return NULL;
}

/* Clang writes no .debug_aranges, so the units themselves are asked. */
static void list_units(DebugInfo *info) {
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        add_spans(&info->spans, &root, info->units.count);
        VECTOR_PUSH(&info->units, (Unit){.root = root});
    }
    VECTOR_SORT(&info->spans, compare_spans);
}

DebugInfo *debug_info_open(const char *path, NamePool *names) {
    DebugInfo *info = allocate(1, sizeof *info);
    *info = (DebugInfo){.descriptor = open(path, O_RDONLY | O_CLOEXEC), .names = names};
    info->elf = elf_begin(info->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (info->elf) {
        debug_sections_prepare(info->elf, &info->sections);
        info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
    }
    if (info->dwarf)
        list_units(info);
    if (info->spans.count > 0)
        return info;
    debug_info_close(info);
    return NULL;
}

void debug_info_close(DebugInfo *info) {
    if (!info)
        return;
    VECTOR_EACH (Unit, unit, &info->units) {
        VECTOR_FREE(&unit->functions);
        VECTOR_FREE(&unit->spans);
    }
    VECTOR_FREE(&info->units);
    VECTOR_FREE(&info->spans);
    VECTOR_FREE(&info->known);
    map_free(&info->files);
    map_free(&info->functions);
    buffer_free(&info->text);
    VECTOR_FREE(&info->scopes);
    VECTOR_FREE(&info->positions);
    map_free(&info->seen_scopes);
    map_free(&info->seen_positions);
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    arena_free(&info->sections);
    if (info->descriptor >= 0)
        close(info->descriptor);
    free(info);
}

static void list_functions(Unit *unit, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        size_t known = unit->spans.count;
        if (tag == DW_TAG_subprogram)
            add_spans(&unit->spans, &die, unit->functions.count);
        if (unit->spans.count > known)
            VECTOR_PUSH(&unit->functions, die);
        if (depth < LIMIT_NESTING &&
            (tag == DW_TAG_namespace || unit->searched == SEARCH_EVERYTHING))
            list_functions(unit, &die, depth + 1);
    }
}

static bool find_function(DebugInfo *info, Unit *unit, uint64_t address, Dwarf_Die *function) {
    const Span *span;
    while (!(span = find_span(&unit->spans, address)) && unit->searched < SEARCH_EVERYTHING) {
        unit->searched++;
        unit->spans.count = unit->functions.count = 0;
        uint8_t type = 0;
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
        info->lacks_split_units |= type == DW_UT_skeleton && !split.addr;
        list_functions(unit, type == DW_UT_skeleton && split.addr ? &split : &unit->root, 0);
        VECTOR_SORT(&unit->spans, compare_spans);
    }
    if (span)
        *function = unit->functions.items[span->owner];
    return span != NULL;
}

/* The outermost inlined call inside the scope that holds the address. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *call, unsigned depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *call = die;
            return true;
        }
        /* A block need not state its addresses, nor all of them. */
        if (tag == DW_TAG_lexical_block && depth < LIMIT_NESTING &&
            find_inlined(&die, address, call, depth + 1))
            return true;
    }
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t line_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &line);
    return line <= LIMIT_LINE_NUMBER ? (uint32_t)line : 0;
}

/* A relative folder comes of -ffile-prefix-map, and libdw has already put it in front. */
static const Name *file_name(DebugInfo *info, Dwarf_Die *root, const char *path) {
    if (!path)
        return NULL;
    size_t index = map_index(&info->files, (uintptr_t)path, info->known.count);
    if (index == info->known.count) {
        Str folder = str_from(text_of(root, DW_AT_comp_dir));
        Str whole = path_normalise(&info->text, path_is_absolute(folder) ? folder : STR(""),
                                   str_from(path));
        VECTOR_PUSH(&info->known,
                    whole.size <= LIMIT_PATH_BYTES ? name_intern(info->names, whole) : NULL);
    }
    return info->known.items[index];
}

/* The attribute may come from another unit, as after link-time optimisation. */
static const Name *file_of(DebugInfo *info, Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Half version = 0;
    Dwarf_Die root;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&root, &files, NULL) != 0)
        return NULL;
    return file_name(info, &root, dwarf_filesrc(files, number, NULL, NULL));
}

/* Follows an instance of a function back to where it was declared, inside its scopes. */
static Dwarf_Die declaration_of(Dwarf_Die die) {
    enum { MAX_STEPS = 16 };
    Dwarf_Attribute link;
    Dwarf_Die next;
    for (int steps = 0; steps < MAX_STEPS &&
                        (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                         dwarf_attr(&die, DW_AT_specification, &link)) &&
                        dwarf_formref_die(&link, &next);
         steps++)
        die = next;
    return die;
}

/* Entries have no link to their parents, but lie in order, each before its children. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off target) {
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return false;
    while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= target)
        *scope = next;
    return dwarf_dieoffset(scope) < target;
}

static void add_scopes(Buffer *out, Dwarf_Die *declaration) {
    Dwarf_Die scope;
    if (!dwarf_diecu(declaration, &scope, NULL, NULL))
        return;
    int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return;
    while (step_towards(&scope, dwarf_dieoffset(declaration))) {
        int tag = dwarf_tag(&scope);
        const char *name = text_of(&scope, DW_AT_name);
        if (!name && tag != DW_TAG_lexical_block)
            name = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
        if (name)
            buffer_format(out, "%s::", name);
    }
}

/* GCC gives no mangled name to a function that no other unit can call. */
static const Name *function_name(DebugInfo *info, Dwarf_Die *die) {
    const char *mangled = text_of(die, DW_AT_linkage_name);
    mangled = mangled ? mangled : text_of(die, DW_AT_MIPS_linkage_name);
    if (mangled)
        return name_intern(info->names, str_take(str_from(mangled), LIMIT_NAME_BYTES));
    Dwarf_Die declaration = declaration_of(*die);
    size_t index = map_index(&info->functions, (uintptr_t)declaration.addr, info->known.count);
    if (index == info->known.count) {
        const char *name = text_of(die, DW_AT_name);
        info->text.size = 0;
        if (!dwarf_hasattr(&declaration, DW_AT_external) ||
            dwarf_hasattr(&declaration, DW_AT_declaration))
            add_scopes(&info->text, &declaration);
        buffer_add_text(&info->text, name);
        Str whole = str_take(buffer_str(&info->text), LIMIT_NAME_BYTES);
        VECTOR_PUSH(&info->known, name ? name_intern(info->names, whole) : NULL);
    }
    return info->known.items[index];
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

static void add_position(DebugInfo *info, DebugFrame frame, const Name *file, uint32_t line,
                         uint32_t column) {
    if (file != frame.definition_file || line < frame.definition_line)
        return;
    const uint64_t key[] = {name_key(file), frame.definition_line, map_pair(line, column)};
    size_t count = info->positions.count;
    if (map_index(&info->seen_positions, str_hash((Str){(const char *)key, sizeof key}), count) ==
        count)
        VECTOR_PUSH(&info->positions, (CodePosition){file, frame.definition_line, line, column});
}

/* Adds the places of the calls that were inlined into the scope, and lists their addresses. */
static void add_calls(DebugInfo *info, Dwarf_Die *scope, DebugFrame frame, Spans *inlined,
                      unsigned depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_lexical_block && depth < LIMIT_NESTING)
            add_calls(info, &die, frame, inlined, depth + 1);
        if (tag != DW_TAG_inlined_subroutine)
            continue;
        add_spans(inlined, &die, 0);
        add_position(info, frame, file_of(info, &die, DW_AT_call_file),
                     line_of(&die, DW_AT_call_line), line_of(&die, DW_AT_call_column));
    }
}

/* Of several rows at one address, the last is that of the instruction. The others may belong to
 * inlined calls of which no code is left. */
static void add_positions(DebugInfo *info, Unit *unit, Dwarf_Die *function, DebugFrame frame) {
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (frame.definition_line == 0 || dwarf_getsrclines(&unit->root, &rows, &count) != 0)
        return;
    Spans own = {0}, inlined = {0};
    add_spans(&own, function, 0);
    add_calls(info, function, frame, &inlined, 0);
    VECTOR_SORT(&inlined, compare_spans);
    VECTOR_EACH (const Span, span, &own) {
        LOWER_BOUND(first, count, row_address(rows, first) < span->start);
        for (size_t i = first; i + 1 < count && row_address(rows, i) < span->end; i++) {
            Dwarf_Line *row = dwarf_onesrcline(rows, i);
            uint64_t address = row_address(rows, i);
            int line = 0, column = 0;
            if (address != row_address(rows, i + 1) && !find_span(&inlined, address) &&
                dwarf_lineno(row, &line) == 0 && dwarf_linecol(row, &column) == 0 && line > 0)
                add_position(info, frame,
                             file_name(info, &unit->root, dwarf_linesrc(row, NULL, NULL)),
                             (uint32_t)line, (uint32_t)column);
        }
    }
    VECTOR_FREE(&own);
    VECTOR_FREE(&inlined);
}

static DebugFrame describe(DebugInfo *info, Unit *unit, Dwarf_Die *function) {
    size_t index = map_index(&info->seen_scopes, (uintptr_t)function->addr, info->scopes.count);
    if (index == info->scopes.count) {
        DebugFrame frame = {.function = function_name(info, function),
                            .definition_file = file_of(info, function, DW_AT_decl_file),
                            .definition_line = line_of(function, DW_AT_decl_line)};
        VECTOR_PUSH(&info->scopes, frame);
        add_positions(info, unit, function, frame);
    }
    return info->scopes.items[index];
}

static DebugFrame at_line(DebugFrame frame, const Name *file, uint32_t line) {
    frame.file = line > 0 ? file : NULL;
    frame.line = file ? line : 0;
    return frame;
}

void debug_info_find(DebugInfo *info, uint64_t address, DebugFrames *frames) {
    const Span *span = find_span(&info->spans, address);
    if (!span)
        return;
    Unit *unit = &info->units.items[span->owner];
    DebugFrame frame = {0};
    Dwarf_Die scope, call;
    if (find_function(info, unit, address, &scope)) {
        frame = describe(info, unit, &scope);
        for (; find_inlined(&scope, address, &call, 0); scope = call) {
            VECTOR_PUSH(frames, at_line(frame, file_of(info, &call, DW_AT_call_file),
                                        line_of(&call, DW_AT_call_line)));
            frame = describe(info, unit, &call);
        }
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0)
        frame = at_line(frame, file_name(info, &unit->root, dwarf_linesrc(row, NULL, NULL)),
                        (uint32_t)line);
    VECTOR_PUSH(frames, frame);
}

const CodePositions *debug_info_positions(const DebugInfo *info) {
    return &info->positions;
}

bool debug_info_lacks_split_units(const DebugInfo *info) {
    return info->lacks_split_units;
}
