#include "read/perf/stack.h"

#include "base/limits.h"
#include "read/perf/line.h"
#include "read/perf/sites.h"

typedef struct {
    ProfileFunction function; /* as the line alone describes it */
    uint64_t address, offset;
    uint32_t sites[2]; /* as a real frame without a source line, by is_return; or PROFILE_NONE */
    bool has_module;
} KnownFrame;

typedef struct {
    SourcePosition position;
    bool inlined;
} KnownSource;

typedef struct {
    uint32_t known;
    uint32_t source; /* PROFILE_NONE if there is none */
    /* Once the sample is whole: */
    uint32_t host; /* the entry of the real frame at its address, which may be this one */
    uint32_t site;
} StackEntry;

struct PerfStack {
    NamePool *names;
    const ProgramHints *hints;
    Sites *sites;
    VECTOR(StackEntry) entries; /* innermost first */
    VECTOR(KnownFrame) frames;
    VECTOR(KnownSource) sources;
    Map frame_by_line, source_by_line; /* by hash alone, as base/str.h allows */
    Map module_by_name;
    bool saw_module;
};

PerfStack *perf_stack_new(const Reading *reading, const ProgramHints *hints) {
    PerfStack stack = {.names = reading->names, .hints = hints, .sites = sites_new(reading, hints)};
    return duplicate(&stack, 1, sizeof stack);
}

void perf_stack_free(PerfStack *stack) {
    VECTOR_FREE(&stack->entries);
    VECTOR_FREE(&stack->frames);
    VECTOR_FREE(&stack->sources);
    map_free(&stack->frame_by_line);
    map_free(&stack->source_by_line);
    map_free(&stack->module_by_name);
    sites_free(stack->sites);
    free(stack);
}

size_t perf_stack_depth(const PerfStack *stack) {
    return stack->entries.count;
}

void perf_stack_clear(PerfStack *stack) {
    stack->entries.count = 0;
    if (stack->frames.count + stack->sources.count > PERF_MAX_REMEMBERED) {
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
    ProfileFunction function = {
        .symbol = name_intern(names, line->symbol.size ? line->symbol : STR(UNKNOWN_SYMBOL)),
        .module = module_known ? name_intern(names, line->module) : NULL,
        .entry = line->has_offset ? perf_entry_of(line->address - line->offset) : 0,
        .kernel = is_kernel(line),
        .inlined = line->inlined};
    return (KnownFrame){
        function, line->address, line->offset, {PROFILE_NONE, PROFILE_NONE}, line->module.size > 0};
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
    VECTOR_PUSH(&stack->entries, (StackEntry){.known = (uint32_t)index, .source = PROFILE_NONE});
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

static KnownFrame *frame_at(const PerfStack *stack, size_t index) {
    return &stack->frames.items[stack->entries.items[index].known];
}

static void find_hosts(PerfStack *stack) {
    size_t host = SIZE_MAX;
    for (size_t i = stack->entries.count; i-- > 0;) {
        if (!is_inlined(stack, stack->entries.items[i]))
            host = i;
        else if (host == SIZE_MAX || frame_at(stack, host)->address != frame_at(stack, i)->address)
            host = find_host(stack, i);
        stack->entries.items[i].host = (uint32_t)host;
    }
}

static uint32_t find_module(PerfStack *stack, const Name *name) {
    size_t count = stack->module_by_name.count;
    size_t index = map_index(&stack->module_by_name, name_key(name), count);
    if (index == count)
        sites_add_module(stack->sites, (RecordedModule){.name = name,
                                                        .id = recorded_build_id(stack->hints, name),
                                                        .kind = MODULE_PRINTED});
    return (uint32_t)index;
}

static Site site_as_given(const PerfStack *stack, size_t index) {
    StackEntry entry = stack->entries.items[index];
    Site site = site_of(frame_at(stack, index)->function);
    site.function.inlined = entry.host != index;
    site.function.module = frame_at(stack, entry.host)->function.module;
    site.function.entry = is_inlined(stack, entry) ? 0 : site.function.entry;
    if (entry.source != PROFILE_NONE)
        site.position = stack->sources.items[entry.source].position;
    return site;
}

/* Neither "[vdso]", "//anon" nor the map of a just-in-time compiler. */
static bool is_program(const ProfileFunction *function) {
    Str module = name_str(function->module);
    return function->module && !function->kernel && !str_starts_with(module, STR("[")) &&
           !str_starts_with(module, STR("//")) && !str_ends_with(module, STR(".map"));
}

/* A real frame that perf took for an inlined one has no module. It is likely its caller's. */
static const Name *nearest_program(const PerfStack *stack, size_t index) {
    enum { FARTHEST = 64 };
    for (size_t i = index + 1; i < LESSER(stack->entries.count, index + FARTHEST); i++)
        if (is_program(&frame_at(stack, i)->function))
            return frame_at(stack, i)->function.module;
    return NULL;
}

static uint32_t real_site(PerfStack *stack, size_t index, bool is_return) {
    KnownFrame *known = frame_at(stack, index);
    bool marked = is_inlined(stack, stack->entries.items[index]);
    bool plain = !marked && stack->entries.items[index].source == PROFILE_NONE;
    if (plain && known->sites[is_return] != PROFILE_NONE)
        return known->sites[is_return];
    Site site = site_as_given(stack, index);
    const Name *program = is_program(&site.function)        ? site.function.module
                          : marked && !site.function.kernel ? nearest_program(stack, index)
                                                            : NULL;
    if (program)
        site.module = find_module(stack, program);
    if (program && known->function.entry != 0)
        site.address = (SampledAddress){known->address, site.function.symbol, known->offset,
                                        is_return, marked};
    uint32_t found = sites_find(stack->sites, &site);
    if (plain)
        known->sites[is_return] = found;
    return found;
}

/* The address of a caller is the one to return to, unless an interrupt or a signal came between. */
static bool was_called_by(const ProfileFunction *callee, const ProfileFunction *caller) {
    return callee && callee->kernel == caller->kernel &&
           !str_equal(name_str(callee->symbol), STR("__restore_rt"));
}

static uint32_t inlined_site(PerfStack *stack, size_t index) {
    Site site = site_as_given(stack, index);
    site.host = stack->entries.items[stack->entries.items[index].host].site;
    return sites_find(stack->sites, &site);
}

uint32_t perf_stack_finish(PerfStack *stack, ProfileEvent *event, uint32_t root) {
    if (stack->entries.count == 0)
        perf_stack_add_frame(stack, STR("0 " UNKNOWN_SYMBOL), false);
    find_hosts(stack);
    StackEntry *entries = stack->entries.items;
    const ProfileFunction *callee = NULL;
    for (size_t i = 0; i < stack->entries.count; i++) {
        const ProfileFunction *function = &frame_at(stack, i)->function;
        if (entries[i].host == i) {
            entries[i].site = real_site(stack, i, was_called_by(callee, function));
            callee = function;
        }
    }
    uint32_t node = root;
    for (size_t i = stack->entries.count; i-- > 0;)
        node = profile_child(event, node,
                             entries[i].host == i ? entries[i].site : inlined_site(stack, i));
    perf_stack_clear(stack);
    return node;
}

void perf_stack_complete(PerfStack *stack, Profile *profile, bool has_chains) {
    sites_complete(stack->sites, profile, has_chains);
}
