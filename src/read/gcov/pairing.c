#include "read/gcov/pairing.h"

#include "base/file.h"
#include "base/path.h"

static const NoticeKind lone_counters = {
    "missing-notes", "counter files (.gcda) have no notes (.gcno), and were not read",
    "name the build folder with --object-dir, or delete them if their objects are gone", false};
static const NoticeKind unclear_notes = {
    "ambiguous-notes", "counter files (.gcda) fit several notes (.gcno), and were not read",
    "keep the build tree's folders when moving them, or narrow --object-dir", false};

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

/* The first in byte order stays, whatever the order of the operands. */
static void keep_first(const Name **kept, const Name *name) {
    if (*kept == NULL || (name != NULL && name_compare(name, *kept) < 0))
        *kept = name;
}

bool pairing_add(Pairing *pairing, Str path, const Name *operand) {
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
    return is_notes;
}

void pairing_add_with_partner(Pairing *pairing, Str path, const Name *operand) {
    Str stem;
    bool is_notes;
    split_suffix(path, &stem, &is_notes);
    pairing_add(pairing, path, operand);
    Buffer partner = {0};
    buffer_add(&partner, stem);
    buffer_add_text(&partner, is_notes ? ".gcda" : ".gcno");
    if (str_ends_with(path, STR(".gz")) && !is_regular_file(buffer_text(&partner)))
        buffer_add_text(&partner, ".gz");
    if (is_regular_file(buffer_text(&partner)))
        pairing_add(pairing, buffer_str(&partner), operand);
    buffer_free(&partner);
}

/* The third word, which both files of a pair share; 0 if it cannot be read. */
static uint32_t stamp_of(const Name *path) {
    Error ignored; /* reading the file itself will say what is wrong */
    Input *input = input_open(path->text, &ignored);
    uint32_t stamp = 0;
    Str head = input ? input_peek(input, 12) : STR("");
    if (head.size == 12)
        memcpy(&stamp, head.data + 8, sizeof stamp);
    input_close(input);
    return stamp;
}

/* The same stamp counts for more than any likeness of the paths. */
static ObjectFiles *best_notes(Pairing *pairing, const ObjectFiles *lone, size_t last_namesake) {
    ObjectFiles *best = NULL;
    size_t best_score = 0;
    bool tied = false;
    uint32_t stamp = stamp_of(lone->counters);
    for (size_t at = last_namesake; at != MAP_ABSENT; at = pairing->objects.items[at].namesake) {
        ObjectFiles *candidate = &pairing->objects.items[at];
        Str a = name_str(lone->stem), b = name_str(candidate->stem);
        size_t score = path_strip_shared_suffix(&a, &b);
        score += stamp_of(candidate->notes) == stamp ? lone->stem->size : 0;
        if (score >= best_score) {
            tied = score == best_score;
            best = candidate;
            best_score = score;
        }
    }
    if (lone->operand != NULL && (best == NULL || tied))
        notices_add(pairing->discovery->notices, tied ? &unclear_notes : &lone_counters, 1, "%s",
                    lone->counters->text);
    return tied ? NULL : best;
}

static void add_pair(FoundInputs *found, ObjectFiles *notes, const ObjectFiles *counters) {
    const Name *run = counters->operand ? counters->operand : notes->operand;
    if (run != NULL)
        VECTOR_PUSH(found, (FoundInput){FOUND_COMPILED, notes->notes, counters->counters, run, 0});
    notes->paired = true;
}

void pairing_finish(Pairing *pairing, FoundInputs *found) {
    Map last_by_base_name = {0};
    for (size_t i = 0; i < pairing->objects.count; i++) {
        ObjectFiles *object = &pairing->objects.items[i];
        if (object->notes == NULL)
            continue;
        uint64_t key = str_hash(path_base_name(name_str(object->stem)));
        object->namesake = map_get(&last_by_base_name, key);
        map_set(&last_by_base_name, key, i);
    }
    VECTOR_EACH (ObjectFiles, object, &pairing->objects) {
        if (object->counters == NULL)
            continue;
        uint64_t key = str_hash(path_base_name(name_str(object->stem)));
        ObjectFiles *notes =
            object->notes ? object : best_notes(pairing, object, map_get(&last_by_base_name, key));
        if (notes != NULL)
            add_pair(found, notes, object);
    }
    VECTOR_EACH (ObjectFiles, object, &pairing->objects)
        if (object->notes != NULL && !object->paired)
            add_pair(found, object, object);
    map_free(&last_by_base_name);
    VECTOR_FREE(&pairing->objects);
    map_free(&pairing->by_stem);
    free(pairing->current_folder);
}
