#include "merge/test_code.h"

#include "base/path.h"
#include "source/language.h"
#include "source/test_code.h"

static bool load(const Assembly *assembly, const Name *path, SourceText *source) {
    SourceProvider sources = source_finder_provider(assembly->finder);
    return sources.load(sources.context, path, source);
}

/* Climbs from a Rust file through the modules that declare it, to a `#[cfg(test)] mod NAME;`. */
static bool is_in_test_module(const Assembly *assembly, Str path, SourceText *source) {
    static const char *const parents[] = {"/lib.rs", "/main.rs", "/mod.rs", ".rs"};
    if (!str_strip_suffix(&path, STR("/mod.rs")))
        str_strip_suffix(&path, STR(".rs"));
    Buffer parent = {0};
    ModuleUse use = MODULE_DECLARED;
    for (; use == MODULE_DECLARED && path.size > 1; path = path_folder(path)) {
        use = MODULE_ABSENT;
        for (size_t i = 0; i < COUNT_OF(parents) && use == MODULE_ABSENT; i++) {
            parent.size = 0;
            buffer_add(&parent, path_folder(path));
            buffer_add_text(&parent, parents[i]);
            if (load(assembly, name_intern(assembly->names, buffer_str(&parent)), source))
                use = rust_module_use(source, path_base_name(path));
        }
    }
    buffer_free(&parent);
    return use == MODULE_FOR_TESTS;
}

static void mark_excluded(const FileCoverage *file, size_t line_count, LineMarks *marks) {
    if (marks->count == 0)
        VECTOR_ZEROED(marks, line_count + 1);
    VECTOR_EACH (const LineRange, range, &file->test_code)
        for (uint32_t line = range->first; line <= range->last && line < marks->count; line++)
            marks->items[line] |= EXCLUDE_LINE;
}

void test_code_find(const Assembly *assembly, FileCoverage *file, SourceText *source,
                    LineMarks *marks) {
    Str path = name_str(file->path);
    bool whole = filter_is_test_file(assembly->filter, name_str(assembly->root), path);
    bool rust = !whole && file->has_source && language_of(path)->id == LANGUAGE_RUST;
    if (whole || (rust && is_in_test_module(assembly, path, source)))
        VECTOR_PUSH(&file->test_code, (LineRange){0, UINT32_MAX});
    if (!rust || !load(assembly, file->path, source))
        return;
    if (file->test_code.count == 0)
        rust_test_items(source, &file->test_code);
    if (assembly->filter->exclude_test_code && file->test_code.count > 0)
        mark_excluded(file, source_line_count(source), marks);
}
