#include "read/gcov/sources.h"

#include "base/file.h"
#include "base/path.h"

static Str join(Buffer *out, Str folder, Str path) {
    out->size = 0;
    if (folder.size > 0 && !path_is_absolute(path)) {
        buffer_add(out, folder);
        buffer_add_byte(out, '/');
    }
    buffer_add(out, path);
    buffer_text(out);
    return buffer_str(out);
}

/* The compiler mostly ran in the folder of the notes or in one above it. */
static Str guess_place(const ObjectSources *sources, Str spelling, Buffer *out) {
    const char *notes = input_plain_path(sources->reading->input);
    char *real = notes && !sources->original ? realpath(notes, NULL) : NULL;
    Str folder = path_folder(sources->original ? name_str(sources->original) : str_from(real));
    while (folder.size > 1 && !is_regular_file(join(out, folder, spelling).data))
        folder = path_folder(folder);
    Str path = join(out, folder.size > 1 ? folder : STR(""), spelling);
    free(real);
    return path;
}

/* After -ffile-prefix-map=TOP=., a name starts in some folder above the compiler's. */
static Str from_compile_dir(const ObjectSources *sources, Str spelling, Buffer *out) {
    Str folder = name_str(sources->compile_dir);
    for (Str at = folder; str_starts_with(spelling, STR("./")) && at.size > 1; at = path_folder(at))
        if (is_regular_file(join(out, at, spelling).data))
            return buffer_str(out);
    return join(out, folder, spelling);
}

static uint32_t add_file(ObjectSources *sources, Str spelling) {
    const Reading *reading = sources->reading;
    Buffer joined = {0}, scratch = {0};
    Str path = sources->compile_dir || path_is_absolute(spelling)
                   ? from_compile_dir(sources, spelling, &joined)
                   : guess_place(sources, spelling, &joined);
    const Name *normal = name_intern(reading->names, path_normalise(&scratch, STR(""), path));
    size_t index = map_index(&sources->file_by_normal_path, name_key(normal), sources->files.count);
    if (index == sources->files.count) {
        bool system = is_system_header(name_str(normal));
        /* `link/..` can be resolved only from the text as it was. */
        VECTOR_PUSH(&sources->files,
                    (ObjectSource){system ? normal : name_intern(reading->names, path),
                                   !system || reading->options->system_headers});
    }
    buffer_free(&joined);
    buffer_free(&scratch);
    return (uint32_t)index;
}

uint32_t object_source_look_up(ObjectSources *sources, Str spelling) {
    size_t index =
        map_index(&sources->spelling_by_hash, str_hash(spelling), sources->spellings.count);
    if (index == sources->spellings.count) {
        uint32_t source = add_file(sources, spelling);
        VECTOR_PUSH(&sources->spellings,
                    (SourceSpelling){name_intern(sources->reading->names, spelling), source});
    }
    sources->latest = sources->spellings.items[index];
    return sources->latest.source;
}

void object_sources_free(ObjectSources *sources) {
    VECTOR_FREE(&sources->files);
    VECTOR_FREE(&sources->spellings);
    map_free(&sources->spelling_by_hash);
    map_free(&sources->file_by_normal_path);
}
