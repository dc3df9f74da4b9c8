#include "emit/template/theme.h"

#include <dirent.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/vector.h"
#include "emit/template/builtin.h"

typedef struct {
    const char *name;
    const char *path; /* NULL for a built-in one */
    Str text;
} ThemeFile;

typedef VECTOR(ThemeFile) ThemeFiles;

static bool has_suffix(const char *name, const char *suffix) {
    return str_ends_with(str_from(name), str_from(suffix));
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool list_folder(const char *folder, Arena *arena, TextList *names, Error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL_ERRNO(error, "%s: cannot read the templates", folder);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(names, arena_copy(arena, str_from(entry->d_name)).data);
    closedir(listing);
    VECTOR_SORT(names, compare_names);
    return true;
}

/* NULL for a file that is no part of a theme, such as an editor's backup. */
static ThemeFile *place_for(ThemeFiles *files, const char *name) {
    VECTOR_EACH (ThemeFile, file, files)
        if (strcmp(file->name, name) == 0)
            return file;
    if (!has_suffix(name, ".html") && !has_suffix(name, ".css") && !has_suffix(name, ".js"))
        return NULL;
    VECTOR_PUSH(files, (ThemeFile){.name = name});
    return &VECTOR_LAST(files);
}

/* What a template holds is published, so a link must not bring in a file of another kind. */
static bool check_link(const char *path, Error *error) {
    char *real = realpath(path, NULL);
    bool ok = real == NULL || has_suffix(real, strrchr(path, '.')) ||
              FAIL(error, "%s: it is a link to %s, which is no template", path, real);
    free(real);
    return ok;
}

static bool read_replacements(ThemeFiles *files, const char *folder, Arena *arena, Error *error) {
    TextList names = {0};
    Buffer contents = {0};
    bool ok = list_folder(folder, arena, &names, error);
    const char *separator = has_suffix(folder, "/") ? "" : "/";
    for (size_t i = 0; ok && i < names.count; i++) {
        ThemeFile *file = place_for(files, names.items[i]);
        if (!file)
            continue;
        file->path = arena_format(arena, "%s%s%s", folder, separator, file->name).data;
        ok = check_link(file->path, error) &&
             file_read(file->path, LIMIT_LINE_BYTES, &contents, error);
        file->text = arena_copy(arena, buffer_str(&contents));
        str_strip_prefix(&file->text, STR("\xEF\xBB\xBF"));
    }
    buffer_free(&contents);
    VECTOR_FREE(&names);
    return ok;
}

static bool add_file(Theme *theme, const ThemeFile *file, Error *error) {
    Buffer *joined = has_suffix(file->name, ".css")  ? &theme->style
                     : has_suffix(file->name, ".js") ? &theme->script
                                                     : NULL;
    if (!joined)
        return template_compile(theme->templates, file->name, file->path ? file->path : file->name,
                                file->text, error);
    buffer_add(joined, file->text);
    buffer_add_byte(joined, '\n');
    return true;
}

bool theme_load(Theme *theme, const char *folder, Error *error) {
    *theme = (Theme){.templates = template_set_new()};
    ThemeFiles files = {0};
    Arena arena = {0};
    for (size_t i = 0; i < builtin_template_count; i++)
        VECTOR_PUSH(&files, (ThemeFile){.name = builtin_templates[i].name,
                                        .text = builtin_templates[i].text});
    bool ok = !folder || read_replacements(&files, folder, &arena, error);
    for (size_t i = 0; i < builtin_template_count; i++)
        theme->changes_search |= strcmp(builtin_templates[i].name, "search.js") == 0 &&
                                 !str_equal(builtin_templates[i].text, files.items[i].text);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = add_file(theme, &files.items[i], error);
    VECTOR_FREE(&files);
    arena_free(&arena);
    return ok && template_check_partials(theme->templates, error);
}

void theme_free(Theme *theme) {
    template_set_free(theme->templates);
    buffer_free(&theme->style);
    buffer_free(&theme->script);
    *theme = (Theme){0};
}
