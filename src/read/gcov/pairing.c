#include "read/gcov/pairing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/suffix_map.h"

static const NoticeKind lone_counters = {
    "missing-notes", "counter files (.gcda) have no notes (.gcno), and were not read",
    "name the build folder with --notes, or delete them if their objects are gone",
    NOTICE_FAILS_GATES};
static const NoticeKind unclear_notes = {
    "ambiguous-notes", "counter files (.gcda) fit several notes (.gcno), and were not read",
    "keep the build tree's folders when moving them, or name only one build", NOTICE_FAILS_GATES};

static bool split_suffix(Str path, Str *stem, bool *is_notes) {
    str_strip_suffix(&path, STR(".gz"));
    *is_notes = str_strip_suffix(&path, STR(".gcno"));
    bool known = *is_notes || str_strip_suffix(&path, STR(".gcda"));
    *stem = path;
    return known;
}

bool is_compiler_data(Str path) {
    Str stem;
    bool is_notes;
    return split_suffix(path, &stem, &is_notes);
}

bool is_compiler_notes(Str path) {
    Str stem;
    bool is_notes;
    return split_suffix(path, &stem, &is_notes) && is_notes;
}

/* The first in byte order stays, whatever the order of the operands. */
static void keep_first(const Name **kept, const Name *name) {
    if (*kept == NULL || (name != NULL && name_compare(name, *kept) < 0))
        *kept = name;
}

bool pairing_add(Pairing *pairing, Str path, const Name *operand, bool wanted) {
    NamePool *names = pairing->discovery->names;
    Str stem;
    bool is_notes;
    split_suffix(path, &stem, &is_notes);
    if (pairing->current_folder == NULL)
        pairing->current_folder = realpath(".", NULL);
    Buffer scratch = {0};
    const Name *key =
        name_intern(names, path_normalise(&scratch, str_from(pairing->current_folder), stem));
    buffer_free(&scratch);
    size_t index = map_index(&pairing->by_stem, name_key(key), pairing->objects.count);
    if (index == pairing->objects.count)
        VECTOR_PUSH(&pairing->objects, (ObjectFiles){.stem = key});
    ObjectFiles *object = &pairing->objects.items[index];
    keep_first(is_notes ? &object->notes : &object->counters, name_intern(names, path));
    keep_first(&object->operand, operand);
    object->wanted |= wanted || operand != NULL;
    return is_notes;
}

void pairing_add_with_partner(Pairing *pairing, Str path, const Name *operand) {
    Str stem;
    bool is_notes;
    split_suffix(path, &stem, &is_notes);
    pairing_add(pairing, path, operand, true);
    Buffer partner = {0};
    buffer_add(&partner, stem);
    buffer_add_text(&partner, is_notes ? ".gcda" : ".gcno");
    if (str_ends_with(path, STR(".gz")) && !is_regular_file(buffer_text(&partner)))
        buffer_add_text(&partner, ".gz");
    if (is_regular_file(buffer_text(&partner)))
        pairing_add(pairing, buffer_str(&partner), operand, true);
    buffer_free(&partner);
}

uint32_t compiler_data_stamp(const char *path) {
    Error ignored; /* reading the file itself will say what is wrong */
    Input *input = input_open_locked(path, &ignored);
    uint32_t stamp = 0;
    Str head = input ? input_peek(input, 12) : STR("");
    if (head.size == 12)
        memcpy(&stamp, head.data + 8, sizeof stamp);
    input_close(input);
    return stamp;
}

Str counters_unmangled(Buffer *out, Str stem) {
    Buffer text = {0};
    Str name = path_base_name(stem);
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        buffer_add(&text, c == '#' ? STR("/") : c == '^' ? STR("..") : (Str){&c, 1});
    }
    Str path = path_normalise(out, STR(""), buffer_str(&text));
    buffer_free(&text);
    return path;
}

static bool is_lone(const ObjectFiles *object) {
    return object->counters != NULL && object->notes == NULL;
}

#define ANY_STAMP UINT64_MAX

/* The notes that have the name of some lone counters, each under its stamp and under ANY_STAMP. */
static SuffixMap index_notes(const Pairing *pairing) {
    Map names = {0}, seen = {0};
    Buffer scratch = {0};
    VECTOR_EACH (const ObjectFiles, object, &pairing->objects) {
        if (!is_lone(object))
            continue;
        map_set(&names, str_hash(path_base_name(name_str(object->stem))), 0);
        map_set(&names,
                str_hash(path_base_name(counters_unmangled(&scratch, name_str(object->stem)))), 0);
    }
    SuffixMap notes = {0};
    for (size_t i = 0; i < pairing->objects.count; i++) {
        const ObjectFiles *object = &pairing->objects.items[i];
        Str stem = name_str(object->stem);
        if (object->notes == NULL || map_get(&names, str_hash(path_base_name(stem))) == MAP_ABSENT)
            continue;
        size_t first = map_index(&seen, file_identity(object->notes->text), i);
        suffix_map_add(&notes, compiler_data_stamp(object->notes->text), stem, first);
        suffix_map_add(&notes, ANY_STAMP, stem, first);
    }
    buffer_free(&scratch);
    map_free(&names);
    map_free(&seen);
    return notes;
}

/* The same stamp counts for more than any likeness of the paths. */
static ObjectFiles *best_notes(Pairing *pairing, const SuffixMap *notes, const ObjectFiles *lone) {
    Buffer scratch = {0};
    const Str paths[] = {name_str(lone->stem), counters_unmangled(&scratch, name_str(lone->stem))};
    const uint64_t groups[] = {compiler_data_stamp(lone->counters->text), ANY_STAMP};
    SharedSuffix best = {0};
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t path = 0; path < COUNT_OF(paths) && best.shared == 0; path++)
            best = suffix_map_find(notes, groups[group], paths[path]);
    buffer_free(&scratch);
    if (best.shared > 0 && !best.tied)
        return &pairing->objects.items[best.index];
    notices_add(pairing->discovery->notices, best.tied ? &unclear_notes : &lone_counters,
                lone->operand != NULL, "%s", lone->counters->text);
    return NULL;
}

static void add_pair(FoundInputs *found, ObjectFiles *notes, const ObjectFiles *counters) {
    const Name *run = counters->operand ? counters->operand : notes->operand;
    if (run == NULL && (counters->counters != NULL || !notes->wanted))
        return;
    VECTOR_PUSH(found, (FoundInput){.how = FOUND_COMPILED,
                                    .path = notes->notes,
                                    .counters = counters->counters,
                                    .run = run});
    notes->paired = true;
}

void pairing_finish(Pairing *pairing, FoundInputs *found) {
    SuffixMap index = index_notes(pairing);
    VECTOR_EACH (ObjectFiles, object, &pairing->objects) {
        if (object->counters == NULL)
            continue;
        ObjectFiles *notes = object->notes ? object : best_notes(pairing, &index, object);
        if (notes != NULL)
            add_pair(found, notes, object);
    }
    VECTOR_EACH (ObjectFiles, object, &pairing->objects)
        if (object->notes != NULL && !object->paired)
            add_pair(found, object, &(ObjectFiles){0});
    suffix_map_free(&index);
    VECTOR_FREE(&pairing->objects);
    map_free(&pairing->by_stem);
    free(pairing->current_folder);
}
