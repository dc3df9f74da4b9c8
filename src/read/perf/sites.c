#include "read/perf/sites.h"

#include "base/path.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "read/perf/line.h"
#include "read/perf/resolver.h"

static const NoticeKind no_frame_pointers = {
    "no-frame-pointers",
    "call chains break off at the sampled function, as they do without frame pointers, so "
    "inclusive shares are too low; self shares are right",
    "build with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes), or record with "
    "--call-graph dwarf",
    NOTICE_EXPECTED};

typedef struct {
    Site site;
    uint32_t number; /* among the addresses of its module */
} KnownSite;

struct Sites {
    const Reading *reading;
    Resolver *resolver;
    VECTOR(KnownSite) known;
    VECTOR(const Name *) modules;
    Map by_key; /* by hash alone, as base/str.h allows */
};

Sites *sites_new(const Reading *reading, const ProgramHints *hints) {
    Sites sites = {.reading = reading, .resolver = resolver_new(reading, hints)};
    return duplicate(&sites, 1, sizeof sites);
}

void sites_free(Sites *sites) {
    resolver_free(sites->resolver);
    VECTOR_FREE(&sites->known);
    VECTOR_FREE(&sites->modules);
    map_free(&sites->by_key);
    free(sites);
}

void sites_add_module(Sites *sites, RecordedModule module) {
    resolver_add_module(sites->resolver, module);
    VECTOR_PUSH(&sites->modules, module.name);
}

uint32_t sites_find(Sites *sites, const Site *site) {
    const ProfileFunction *function = &site->function;
    const uint64_t key[] = {name_key(function->symbol),
                            name_key(function->module),
                            name_key(site->position.file),
                            map_pair(site->module, site->interrupted),
                            map_pair(function->entry, site->position.line),
                            map_pair(site->host, function->kernel * 2U + site->address.is_return),
                            site->address.address,
                            site->address.offset};
    size_t index = map_index(&sites->by_key, str_hash((Str){(const char *)key, sizeof key}),
                             sites->known.count);
    if (index == sites->known.count) {
        KnownSite known = {.site = *site};
        if (site->module != PROFILE_NONE)
            known.number = resolver_ask(sites->resolver, site->module, site->address,
                                        site->position.file != NULL);
        VECTOR_PUSH(&sites->known, known);
    }
    return (uint32_t)index;
}

static ResolvedAddress resolve(const Sites *sites, uint32_t index) {
    const KnownSite *known = &sites->known.items[index];
    return known->site.module == PROFILE_NONE
               ? (ResolvedAddress){0}
               : resolver_answer(sites->resolver, known->site.module, known->number);
}

static ProfileFunction real_function(const Sites *sites, uint32_t index) {
    ProfileFunction function = sites->known.items[index].site.function;
    ResolvedAddress resolved = resolve(sites, index);
    if (resolved.symbol) {
        function.symbol = resolved.symbol;
        function.entry = perf_entry_of(resolved.start);
    }
    return function;
}

/* Static functions and lambdas have no mangled names, so their definitions tell them apart. Two of
 * one name whose hashes collide would only share a row. */
static ProfileFunction inlined_function(NamePool *names, const DebugFrame *frame,
                                        const Name *module) {
    uint32_t entry = (uint32_t)str_hash(name_str(frame->definition_file)) + frame->definition_line;
    return (ProfileFunction){
        .symbol = frame->function ? frame->function : name_intern(names, STR(UNKNOWN_SYMBOL)),
        .module = module,
        .entry = str_starts_with(name_str(frame->function), STR("_ZN")) ? 0 : entry,
        .inlined = true};
}

/* Compilers and linkers give functions that do the same one copy of their code, which debug
 * information describes under one name. There, GCC has a constructor or destructor as C4 or D4. */
static bool is_alias(const Name *symbol, const Name *described) {
    Str ours = symbol_strip_clone(name_str(symbol)), theirs = name_str(described);
    if (!symbol_is_mangled(theirs))
        return !str_contains(ours, symbol_own_word(theirs));
    if (!symbol_is_mangled(ours))
        return false; /* perf has demangled it */
    for (size_t i = 1; ours.size == theirs.size && i < ours.size; i++)
        if (ours.data[i] != theirs.data[i] && ours.data[i - 1] != 'C' && ours.data[i - 1] != 'D')
            return true;
    return ours.size != theirs.size;
}

static void expand_site(const Sites *sites, uint32_t index, Profile *profile, FrameRuns *runs) {
    const Site *site = &sites->known.items[index].site;
    if (site->host != PROFILE_NONE && resolve(sites, site->host).frames)
        return;
    ProfileFunction real = real_function(sites, index);
    if (site->interrupted != PROFILE_NONE &&
        real_function(sites, site->interrupted).symbol != real.symbol)
        expand_site(sites, site->interrupted, profile, runs);
    ResolvedAddress resolved = resolve(sites, index);
    if (!resolved.frames)
        VECTOR_PUSH(&runs->frames, profile_frame(profile, real, site->position));
    for (size_t i = 0; resolved.frames && i < resolved.frame_count; i++) {
        const DebugFrame *frame = &resolved.frames[i];
        ProfileFunction function = i == 0 ? real
                                          : inlined_function(sites->reading->names, frame,
                                                             sites->modules.items[site->module]);
        function.aliased = i == 0 && is_alias(real.symbol, frame->function);
        function.definition =
            (SourcePosition){frame->definition_file, frame->definition_line, false};
        VECTOR_PUSH(
            &runs->frames,
            profile_frame(profile, function, (SourcePosition){frame->file, frame->line, false}));
    }
}

/* What a path from a root holds of user code that lies in any module. */
typedef struct {
    uint32_t depth;
    const Name *innermost;
} UserFrames;

/* Without frame pointers, the kernel finds no caller, or takes any number for one. */
static void notice_broken_chains(const Sites *sites, const ProfileEvent *event) {
    enum { FEWEST_SAMPLES = 30 };
    UserFrames *paths = allocate_zeroed(event->nodes.count, sizeof *paths);
    Map broken_by_module = {0};
    uint64_t all = 0, broken = 0, most = 0;
    const Name *worst = NULL;
    for (size_t i = 0; i < event->nodes.count; i++) {
        const CallNode *node = &event->nodes.items[i];
        if (node->parent == PROFILE_NONE)
            continue;
        const ProfileFunction *function = &sites->known.items[node->frame].site.function;
        paths[i] = paths[node->parent];
        if (function->module && !function->kernel && !function->inlined)
            paths[i] = (UserFrames){paths[i].depth + 1, function->module};
        all += paths[i].depth > 0 ? node->self.samples : 0;
        if (paths[i].depth != 1 || node->self.samples == 0)
            continue;
        broken += node->self.samples;
        uint64_t key = name_key(paths[i].innermost);
        size_t count = map_index(&broken_by_module, key, 0) + (size_t)node->self.samples;
        map_set(&broken_by_module, key, count);
        worst = count > most ? paths[i].innermost : worst;
        most = GREATER(most, count);
    }
    if (broken >= FEWEST_SAMPLES && broken > all / 4)
        notices_add(sites->reading->notices, &no_frame_pointers, 1,
                    "%s: %.0f%% of the samples have no caller, most of them in %.*s",
                    input_name(sites->reading->input), percent_of(broken, all),
                    STR_SHOWN(path_base_name(name_str(worst))));
    map_free(&broken_by_module);
    free(paths);
}

void sites_complete(Sites *sites, Profile *profile, bool has_chains) {
    if (has_chains && profile->events.count > 0)
        notice_broken_chains(sites, profile->events.items[0]);
    resolver_finish(sites->resolver, profile);
    FrameRuns runs = {0};
    VECTOR_PUSH(&runs.starts, 0);
    for (uint32_t i = 0; i < sites->known.count; i++) {
        expand_site(sites, i, profile, &runs);
        VECTOR_PUSH(&runs.starts, (uint32_t)runs.frames.count);
    }
    profile_replace_frames(profile, &runs);
    profile_mark_overloads(profile);
    VECTOR_FREE(&runs.starts);
    VECTOR_FREE(&runs.frames);
}

ProfileEvent *perf_event(Profile *profile, NamePool *names, Str name, bool has_periods) {
    Buffer text = {0};
    event_add_name_for_all_cores(&text, name);
    Str base = event_base_name(buffer_str(&text));
    bool clock = str_equal(base, STR("cpu-clock")) || str_equal(base, STR("task-clock"));
    ProfileEvent *event = profile_event(profile, name_intern(names, buffer_str(&text)),
                                        clock && has_periods ? UNIT_NANOSECONDS : UNIT_COUNT);
    buffer_free(&text);
    return event;
}
