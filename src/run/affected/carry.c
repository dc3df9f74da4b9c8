#include "run/affected/carry.h"

#include <dlfcn.h>

#include "base/file.h"
#include "merge/filter.h"
#include "read/gcov/packed.h"

static bool is_ignored(const void *context, Str path) {
    VECTOR_EACH (const char *const, glob, (const TextList *)context)
        if (filter_glob_matches(&(FilterOptions){0}, *glob, STR("/"), path))
            return true;
    return false;
}

/* covlap has the C library loaded, as every test has. */
static bool is_library_function(const char *name) {
    return dlsym(RTLD_DEFAULT, name) != NULL;
}

void carrier_open(Carrier *carrier, const SnapshotFile *before, const SnapshotFile *now,
                  const TextList *ignored_changes) {
    DifferenceInputs inputs = {&before->snapshot, &now->snapshot, is_ignored, is_library_function,
                               ignored_changes};
    *carrier = (Carrier){before, now, difference_new(&inputs), .ids = {.places = &before->places}};
}

void carrier_close(Carrier *carrier) {
    difference_free(carrier->difference);
    file_id_cache_free(&carrier->ids);
    map_free(&carrier->checked_units);
    VECTOR_FREE(&carrier->trace.units);
    VECTOR_FREE(&carrier->trace.functions);
    VECTOR_FREE(&carrier->trace.words);
}

static void trace_objects(Carrier *carrier, const TestFile *test) {
    TestTrace *trace = &carrier->trace;
    Buffer notes = {0};
    PackedFunction function = {0};
    VECTOR_EACH (const LinkedObject, object, &test->objects) {
        notes.size = 0;
        buffer_add(&notes, object->stem);
        buffer_add_text(&notes, ".gcno");
        for (Str rest = object->counters; packed_next_function(&rest, &function);)
            VECTOR_PUSH(&trace->functions,
                        (RanFunction){(uint32_t)trace->units.count, function.ident,
                                      map_pair(function.line_checksum, function.graph_checksum),
                                      NULL});
        VECTOR_PUSH(&trace->units,
                    (UsedUnit){file_id_of(&carrier->ids, buffer_str(&notes)), object->stamp});
    }
    VECTOR_FREE(&function.values);
    buffer_free(&notes);
}

static uint64_t present_content(const Carrier *carrier, const Entry *program) {
    const Entry *now = snapshot_find(&carrier->now->snapshot, program->facts.id);
    return now ? now->facts.content : 0;
}

/* 0 if no program wrote it, or if it may be from several that are no longer the same. */
static FileId writer_of(Carrier *carrier, const TestFile *test, const LlvmProfile *profile) {
    const Entry *found = NULL;
    bool ambiguous = false;
    for (const Entry *const *next = difference_programs(carrier->difference); *next; next++) {
        const Entry *program = *next;
        if (!(program->facts.flags & BINARY_HAS_MAPPING) ||
            program->facts.stamp != profile->names_hash ||
            (profile->build_id.size > 0 && !str_equal(program->titles, profile->build_id)))
            continue;
        VECTOR_EACH (const LinkedProgram, named, &test->programs)
            if (file_id_of(&carrier->ids, named->path) == program->facts.id)
                return program->facts.id;
        ambiguous |=
            found && (found->facts.content != program->facts.content ||
                      present_content(carrier, found) != present_content(carrier, program));
        found = program;
    }
    return found && !ambiguous ? found->facts.id : 0;
}

static void trace_profiles(Carrier *carrier, const TestFile *test) {
    TestTrace *trace = &carrier->trace;
    VECTOR_EACH (const LlvmProfile, profile, &test->profiles) {
        VECTOR_EACH (const ProfiledFunction, function, &profile->functions)
            VECTOR_PUSH(&trace->functions, (RanFunction){(uint32_t)trace->units.count,
                                                         function->name, function->hash, NULL});
        VECTOR_PUSH(&trace->units,
                    (UsedUnit){writer_of(carrier, test, profile), profile->names_hash});
    }
}

/* As CTest's discovery and nextest write it. */
static bool selects_one_case(Str word) {
    bool filters = str_strip_prefix(&word, STR("--gtest_filter=")) ||
                   str_strip_prefix(&word, STR("--test-case="));
    for (size_t i = 0; filters && i < word.size; i++)
        filters = !strchr("*?", word.data[i]) && !(i == 0 && word.data[i] == '-');
    return filters || str_equal(word, STR("--exact"));
}

/* The suite's runner may have built it again since. */
static bool is_as_recorded(Carrier *carrier, FileId unit) {
    if (!map_has(&carrier->checked_units, unit)) {
        Arena arena = {0};
        const Entry *entry = snapshot_find(&carrier->now->snapshot, unit);
        map_set(&carrier->checked_units, unit,
                file_modified(absolute_path(&carrier->now->places, entry->path, &arena).data) ==
                    entry->facts.modified);
        arena_free(&arena);
    }
    return map_get(&carrier->checked_units, unit);
}

const char *carrier_judge(Carrier *carrier, const TestFile *test) {
    TestTrace *trace = &carrier->trace;
    trace->units.count = trace->functions.count = trace->words.count = 0;
    trace->is_one_case = test->case_name.size > 0;
    trace->all_exited = test->flags & TEST_ALL_EXITED;
    for (Str rest = test->command, word; str_next_field(&rest, '\0', &word);) {
        VECTOR_PUSH(&trace->words, word);
        trace->is_one_case |= selects_one_case(word);
    }
    trace_objects(carrier, test);
    trace_profiles(carrier, test);
    const char *reason = difference_judge(carrier->difference, trace);
    for (size_t i = 0; i < trace->units.count && !reason; i++)
        if (!is_as_recorded(carrier, trace->units.items[i].id))
            reason = "its program was built again after the run began";
    VECTOR_EACH (const LinkedProgram, program, &test->programs)
        if (!reason &&
            !snapshot_find(&carrier->now->snapshot, file_id_of(&carrier->ids, program->path)))
            reason = "its program is not in the work tree or the build";
    return reason;
}

static Str present_path(const Carrier *carrier, FileId id, Arena *arena) {
    return absolute_path(&carrier->now->places, snapshot_find(&carrier->now->snapshot, id)->path,
                         arena);
}

/* Takes the object's functions off `ran`. Only the three numbers that name a function change. */
static Str renumbered(Str counters, const RanFunction **ran, const RanFunction *end, Arena *arena) {
    bool same = true;
    for (const RanFunction *next = *ran; next < end && same; next++)
        same =
            next->now && next->now->number == next->number && next->now->checksum == next->checksum;
    if (same) {
        *ran = end;
        return counters;
    }
    Buffer out = {0};
    PackedFunction function = {0};
    for (Str rest = counters; packed_next_function(&rest, &function); counters = rest) {
        const UnitFunction *now = (*ran)++->now;
        uint64_t old;
        if (!now)
            continue;
        for (int i = 0; i < 3; i++)
            str_take_varint(&counters, &old);
        varint_add(&out, now->number);
        varint_add(&out, now->checksum >> 32);
        varint_add(&out, now->checksum & UINT32_MAX);
        buffer_add(&out, str_take(counters, counters.size - rest.size));
    }
    Str moved = arena_copy(arena, buffer_str(&out));
    VECTOR_FREE(&function.values);
    buffer_free(&out);
    return moved;
}

static void move_profile(LlvmProfile *profile, const Entry *program, const RanFunction **ran) {
    size_t kept = 0;
    VECTOR_EACH (ProfiledFunction, function, &profile->functions) {
        const UnitFunction *now = (*ran)++->now;
        if (now)
            profile->functions.items[kept++] = (ProfiledFunction){
                now->number, now->checksum, function->counters, .bitmap = function->bitmap};
    }
    profile->functions.count = kept;
    profile->names_hash = program->facts.stamp;
    profile->build_id = profile->build_id.size > 0 ? program->titles : profile->build_id;
}

void carrier_move(Carrier *carrier, TestFile *test, Arena *arena) {
    const Snapshot *now = &carrier->now->snapshot;
    const UsedUnit *unit = carrier->trace.units.items;
    VECTOR_RESERVE(&carrier->trace.functions, 1);
    const RanFunction *ran = carrier->trace.functions.items;
    const RanFunction *functions_end = ran + carrier->trace.functions.count;
    VECTOR_EACH (LinkedObject, object, &test->objects) {
        object->stem = present_path(carrier, unit->id, arena);
        str_strip_suffix(&object->stem, STR(".gcno"));
        object->stamp = (uint32_t)snapshot_find(now, unit++->id)->facts.stamp;
        const RanFunction *end = ran;
        while (end < functions_end && end->unit == object - test->objects.items)
            end++;
        object->counters = renumbered(object->counters, &ran, end, arena);
    }
    VECTOR_EACH (LlvmProfile, profile, &test->profiles)
        move_profile(profile, snapshot_find(now, unit++->id), &ran);
    VECTOR_EACH (LinkedProgram, program, &test->programs)
        program->path = present_path(carrier, file_id_of(&carrier->ids, program->path), arena);
}
