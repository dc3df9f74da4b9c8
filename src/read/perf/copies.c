#include "read/perf/copies.h"

#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static const NoticeKind other_build = {
    "other-build",
    "files are not of the build that was recorded, so their symbols and lines are not used",
    "name the recorded program with --binary", NOTICE_EXPECTED};

const Name *build_id_name(NamePool *names, Str id) {
    char hex[2 * MAX_BUILD_ID_BYTES];
    id = str_take(id, MAX_BUILD_ID_BYTES);
    for (size_t i = 0; i < 2 * id.size; i++)
        hex[i] = "0123456789abcdef"[(unsigned char)id.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return id.size > 0 ? name_intern(names, (Str){hex, 2 * id.size}) : NULL;
}

static Str without_padding(const Name *id) {
    Str hex = name_str(id);
    while (str_strip_suffix(&hex, STR("00")))
        continue;
    return hex;
}

bool build_ids_match(const Name *a, const Name *b) {
    return a && b && str_equal(without_padding(a), without_padding(b));
}

const Name *recorded_build_id(const ProgramHints *hints, const Name *module) {
    const Name *id = NULL;
    VECTOR_EACH (const BuildId, known, &hints->ids) {
        if (known->module == module && id && id != known->id)
            return NULL;
        id = known->module == module ? known->id : id;
    }
    return id;
}

/* The value of `dir` under [buildid] in a configuration file of perf, or else `known`. */
static const char *configured_cache(Arena *arena, const char *path, const char *known) {
    Buffer text = {0};
    Error ignored;
    Str lines = file_read(path, LIMIT_LINE_BYTES, &text, &ignored) ? buffer_str(&text) : STR("");
    bool in_section = false;
    for (Str line, key, value; str_next_line(&lines, &line);) {
        line = str_trim(str_take(line, LESSER(str_find_byte(line, '#'), str_find_byte(line, ';'))));
        if (str_starts_with(line, STR("[")))
            in_section = str_equal_ignoring_case(line, STR("[buildid]"));
        if (!in_section || !str_cut(line, '=', &key, &value) ||
            !str_equal_ignoring_case(str_trim(key), STR("dir")))
            continue;
        value = str_trim(value);
        if (str_strip_prefix(&value, STR("\"")))
            str_strip_suffix(&value, STR("\""));
        known = arena_copy(arena, value).data;
    }
    buffer_free(&text);
    return known;
}

const char *build_id_cache(Arena *arena) {
    const char *home = getenv("HOME"), *only_file = getenv("PERF_CONFIG");
    const char *cache = home ? arena_format(arena, "%s/.debug", home).data : NULL;
    cache = configured_cache(arena, only_file ? only_file : "/etc/perfconfig", cache);
    if (home && !only_file)
        cache = configured_cache(arena, arena_format(arena, "%s/.perfconfig", home).data, cache);
    return cache;
}

const char *build_id_path(Buffer *out, const char *folder, const Name *id, const char *suffix) {
    out->size = 0;
    buffer_format(out, "%s/.build-id/%.2s/%s%s", folder, id->text, id->text + 2, suffix);
    return buffer_text(out);
}

static void add_copy(Copies *copies, Str path, bool expected, bool named) {
    VECTOR_PUSH(&copies->list, (Copy){name_intern(copies->reading->names, path), expected, named});
}

static void add_binaries(Copies *copies, Str module, bool namesakes) {
    const TextList *binaries = &copies->reading->options->binaries;
    for (size_t i = 0; i < binaries->count; i++) {
        Str path = str_from(binaries->items[i]);
        if (is_folder(path.data))
            path = arena_format(&copies->arena, "%s/%.*s", path.data,
                                STR_SHOWN(path_base_name(module)));
        if (str_equal(path_base_name(path), path_base_name(module)) == namesakes)
            add_copy(copies, path, namesakes, true);
    }
}

static void add_by_id(Copies *copies, const char *folder, const char *suffix) {
    const Name *id = copies->module.id;
    if (id && folder)
        add_copy(copies, str_from(build_id_path(&copies->text, folder, id, suffix)), false, false);
}

static void reject(Copies *copies, const char *path, const char *why) {
    VECTOR_PUSH(&copies->rejected, arena_format(&copies->arena, "%s: %s", path, why).data);
    copies->reason = GREATER(copies->reason, NO_LINES_OTHER_BUILD);
}

Copies copies_of(const Reading *reading, const ProgramHints *hints, RecordedModule module) {
    Copies copies = {.reading = reading, .hints = hints, .module = module};
    Str path = name_str(module.name);
    str_strip_suffix(&path, STR(" (deleted)"));
    if (module.replaced) {
        reject(&copies, module.name->text,
               "it was replaced during the recording, which needs --buildid-mmap for that");
        return copies;
    }
    add_binaries(&copies, path, true);
    /* Text is often from another machine, and nothing proves that its system's libraries are ours.
     */
    bool of_system = str_starts_with(path, STR("/usr/lib")) || str_starts_with(path, STR("/lib"));
    if (path_is_absolute(path) && (module.id || !of_system || module.kind != MODULE_PRINTED))
        add_copy(&copies, path, true, false);
    add_by_id(&copies, hints->cache, module.kind == MODULE_VDSO ? "/vdso" : "/elf");
    add_by_id(&copies, hints->cache, ""); /* older versions of perf keep the file itself there */
    add_binaries(&copies, path, false);
    add_by_id(&copies, SYSTEM_DEBUG_FOLDER, ".debug");
    return copies;
}

void copies_free(Copies *copies) {
    VECTOR_FREE(&copies->list);
    VECTOR_FREE(&copies->rejected);
    arena_free(&copies->arena);
    buffer_free(&copies->text);
}

static bool open_elf(ElfFile *file, const char *path) {
    Error ignored;
    return is_elf_file(path) && elf_file_open(file, path, &ignored);
}

static const Name *id_of(const Copies *copies, const ElfFile *file) {
    return build_id_name(copies->reading->names, elf_file_build_id(file));
}

void copies_reject_last(Copies *copies, const char *why) {
    Copy copy = copies->list.items[copies->tried - 1];
    if (copy.expected)
        reject(copies, copy.path->text, why);
}

/* NULL if nothing speaks against the file. Printed symbols are checked one by one, later. */
static const char *objection_to(const Copies *copies, Copy copy, const ElfFile *file) {
    const RecordedModule *module = &copies->module;
    if (module->id)
        return build_ids_match(id_of(copies, file), module->id)
                   ? NULL
                   : "its build id is not the recorded one";
    if (module->kind == MODULE_PRINTED)
        return NULL;
    if (!copy.expected)
        return "it has another name";
    uint64_t finished = copies->hints->finished;
    if (!copy.named && finished > 0 && file_modified(copy.path->text) > finished)
        return "it is newer than the recording, which has no build id for it";
    return NULL;
}

bool copies_next(Copies *copies, ElfFile *file) {
    while (copies->tried < copies->list.count) {
        Copy copy = copies->list.items[copies->tried++];
        if (!open_elf(file, copy.path->text))
            continue;
        const char *objection = objection_to(copies, copy, file);
        if (!objection)
            return true;
        copies_reject_last(copies, objection);
        elf_file_close(file);
    }
    return false;
}

/* Without a build id, the checksum of the debug link decides. */
static bool open_debug_file(Copies *copies, ElfFile *file, const char *path, const Name *id,
                            uint32_t checksum) {
    path = arena_copy(&copies->arena, str_from(path)).data;
    if (!open_elf(file, path))
        return false;
    if (id ? id_of(copies, file) == id
           : crc32_z(0, (const Bytef *)file->bytes.data, file->bytes.size) == checksum)
        return true;
    reject(copies, path, "it holds the debug information of another build");
    elf_file_close(file);
    return false;
}

/* Looks where gdb does, and in perf's cache. */
static bool find_debug_file(Copies *copies, const ElfFile *image, ElfFile *file) {
    const Name *id = id_of(copies, image);
    const char *cache = copies->hints->cache;
    Buffer *path = &copies->text;
    if (id &&
        (open_debug_file(copies, file, build_id_path(path, SYSTEM_DEBUG_FOLDER, id, ".debug"), id,
                         0) ||
         (cache && open_debug_file(copies, file, build_id_path(path, cache, id, "/debug"), id, 0))))
        return true;
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {SYSTEM_DEBUG_FOLDER, ""}};
    uint32_t checksum = 0;
    const char *link = elf_file_debug_link(image, &checksum);
    Str folder = path_folder(str_from(image->path));
    folder = folder.size > 0 ? folder : STR(".");
    for (size_t i = 0; link && i < COUNT_OF(places); i++) {
        path->size = 0;
        buffer_format(path, "%s%.*s%s/%s", places[i][0], (int)folder.size, folder.data,
                      places[i][1], link);
        if (file_identity(buffer_text(path)) != file_identity(image->path) &&
            open_debug_file(copies, file, buffer_text(path), id, checksum))
            return true;
    }
    return false;
}

DebugInfo *copies_debug_info(Copies *copies, const ElfFile *image, ElfFile *debug_file) {
    DebugInfo *debug = debug_info_open(image->path, copies->reading->names);
    if (!debug && find_debug_file(copies, image, debug_file))
        debug = debug_info_open(debug_file->path, copies->reading->names);
    if (!debug && (copies->module.id || copies->list.items[copies->tried - 1].expected))
        copies->reason = NO_LINES_NO_DEBUG_INFO;
    return debug;
}

bool copies_have_debug_info(Copies *copies, const ElfFile *image, ElfFile *debug_file) {
    return elf_file_has_section(image, ".debug_info") || find_debug_file(copies, image, debug_file);
}

void copies_notice_other_builds(const Copies *copies) {
    for (size_t i = 0; i < copies->rejected.count; i++)
        notices_add(copies->reading->notices, &other_build, 1, "%s", copies->rejected.items[i]);
}
