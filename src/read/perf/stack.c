#include "read/perf/stack.h"

#include "base/limits.h"
#include "read/perf/line.h"

/* A load address is a whole number of pages, so these bits of an entry survive relocation. */
enum { PAGE_OFFSET_MASK = 0xfff };

typedef struct {
    ProfileFunction function; /* as the line alone describes it */
    uint64_t address;
    uint32_t frame; /* of that function without a position; PROFILE_NONE until it is needed */
    bool has_module;
} KnownFrame;

typedef struct {
    SourcePosition position;
    bool inlined;
} KnownSource;

typedef struct {
    uint32_t known;
    uint32_t source; /* PROFILE_NONE if there is none */
} StackEntry;

struct PerfStack {
    Profile *profile;
    NamePool *names;
    VECTOR(StackEntry) entries; /* innermost first */
    VECTOR(KnownFrame) frames;
    VECTOR(KnownSource) sources;
    Map frame_by_line, source_by_line; /* by the line's hash */
    bool saw_module;
};

PerfStack *perf_stack_new(Profile *profile, NamePool *names) {
    return duplicate(&(PerfStack){.profile = profile, .names = names}, 1, sizeof(PerfStack));
}

void perf_stack_free(PerfStack *stack) {
    VECTOR_FREE(&stack->entries);
    VECTOR_FREE(&stack->frames);
    VECTOR_FREE(&stack->sources);
    map_free(&stack->frame_by_line);
    map_free(&stack->source_by_line);
    free(stack);
}

size_t perf_stack_depth(const PerfStack *stack) {
    return stack->entries.count;
}

void perf_stack_clear(PerfStack *stack) {
    stack->entries.count = 0;
    if (stack->frames.count + stack->sources.count > PERF_MOST_REMEMBERED) {
        stack->frames.count = stack->sources.count = 0;
        map_clear(&stack->frame_by_line);
        map_clear(&stack->source_by_line);
    }
}

static bool is_kernel(const FrameLine *line) {
    if (str_starts_with(line->module, STR("[kernel.")) || str_ends_with(line->module, STR(".ko")))
        return true;
    return line->address >> 63 != 0 && !str_equal(line->module, STR("[vsyscall]"));
}

static KnownFrame describe_frame(NamePool *names, const FrameLine *line) {
    bool module_known = line->module.size > 0 && !str_equal(line->module, STR(UNKNOWN_SYMBOL));
    uint32_t entry = (uint32_t)((line->address - line->offset) & PAGE_OFFSET_MASK);
    ProfileFunction function = {
        .symbol = name_intern(names, line->symbol.size ? line->symbol : STR(UNKNOWN_SYMBOL)),
        .module = module_known ? name_intern(names, line->module) : NULL,
        .entry = line->has_offset ? entry + 1 : 0,
        .kernel = is_kernel(line),
        .inlined = line->inlined};
    return (KnownFrame){function, line->address, PROFILE_NONE, line->module.size > 0};
}

bool perf_stack_add_frame(PerfStack *stack, Str line, bool needs_module) {
    uint64_t key = str_hash(line);
    size_t index = map_get(&stack->frame_by_line, key);
    if (index == MAP_ABSENT) {
        FrameLine parsed;
        if (!perf_parse_frame(line, &parsed) || parsed.symbol.size > LIMIT_NAME_BYTES ||
            parsed.module.size > LIMIT_PATH_BYTES ||
            (needs_module && parsed.module.size == 0 && !parsed.inlined))
            return false;
        index = stack->frames.count;
        map_set(&stack->frame_by_line, key, index);
        VECTOR_PUSH(&stack->frames, describe_frame(stack->names, &parsed));
        stack->saw_module |= parsed.module.size > 0;
    }
    const KnownFrame *frame = &stack->frames.items[index];
    if (needs_module && !frame->has_module && !frame->function.inlined)
        return false;
    VECTOR_PUSH(&stack->entries, (StackEntry){(uint32_t)index, PROFILE_NONE});
    return true;
}

bool perf_stack_add_source(PerfStack *stack, Str line) {
    if (stack->entries.count == 0 || VECTOR_LAST(&stack->entries).source != PROFILE_NONE)
        return false;
    uint64_t key = str_hash(line);
    size_t index = map_get(&stack->source_by_line, key);
    if (index == MAP_ABSENT) {
        SourceLine parsed;
        if (!perf_parse_source(line, &parsed))
            return false;
        KnownSource source = {.inlined = parsed.inlined};
        if (parsed.file.size > 0)
            source.position =
                (SourcePosition){name_intern(stack->names, parsed.file), parsed.line, false};
        index = stack->sources.count;
        map_set(&stack->source_by_line, key, index);
        VECTOR_PUSH(&stack->sources, source);
    }
    VECTOR_LAST(&stack->entries).source = (uint32_t)index;
    return true;
}

static bool is_inlined(const PerfStack *stack, StackEntry entry) {
    return stack->frames.items[entry.known].function.inlined ||
           (entry.source != PROFILE_NONE && stack->sources.items[entry.source].inlined);
}

bool perf_stack_ends_cut(const PerfStack *stack) {
    if (stack->entries.count == 0 || !stack->saw_module)
        return false;
    StackEntry last = VECTOR_LAST(&stack->entries);
    return !stack->frames.items[last.known].has_module && !is_inlined(stack, last);
}

/* Inlined calls share their address with the real frame. That usually comes after them, but perf
 * can also put it first, or leave it out; then the outermost frame stands for it. Returns the index
 * of the real frame for the run of entries that `outermost` ends. */
static size_t find_host(const PerfStack *stack, size_t outermost) {
    const StackEntry *entries = stack->entries.items;
    uint64_t address = stack->frames.items[entries[outermost].known].address;
    for (size_t i = outermost + 1;
         i-- > 0 && stack->frames.items[entries[i].known].address == address;)
        if (!is_inlined(stack, entries[i]))
            return i;
    return outermost;
}

/* `host` is the index of the previous entry's real frame, or SIZE_MAX, and becomes this one's. */
static uint32_t frame_of(PerfStack *stack, size_t index, size_t *host) {
    const StackEntry *entries = stack->entries.items;
    StackEntry entry = entries[index];
    KnownFrame *known = &stack->frames.items[entry.known];
    bool marked = is_inlined(stack, entry);
    if (!marked)
        *host = index;
    else if (*host == SIZE_MAX ||
             stack->frames.items[entries[*host].known].address != known->address)
        *host = find_host(stack, index);
    if (!marked && entry.source == PROFILE_NONE) {
        if (known->frame == PROFILE_NONE)
            known->frame = profile_frame(stack->profile, known->function, (SourcePosition){0});
        return known->frame;
    }
    ProfileFunction function = known->function;
    function.inlined = *host != index;
    function.module = stack->frames.items[entries[*host].known].function.module;
    function.entry = marked ? 0 : function.entry;
    return profile_frame(stack->profile, function,
                         entry.source == PROFILE_NONE
                             ? (SourcePosition){0}
                             : stack->sources.items[entry.source].position);
}

uint32_t perf_stack_finish(PerfStack *stack, ProfileEvent *event, uint32_t root) {
    if (stack->entries.count == 0)
        perf_stack_add_frame(stack, STR("0 " UNKNOWN_SYMBOL), false);
    uint32_t node = root;
    size_t host = SIZE_MAX;
    for (size_t i = stack->entries.count; i-- > 0;)
        node = profile_child(event, node, frame_of(stack, i, &host));
    perf_stack_clear(stack);
    return node;
}
