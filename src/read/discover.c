#include "read/discover.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/file.h"
#include "base/path.h"
#include "read/formats.h"
#include "read/gcov/pairing.h"
#include "read/registry.h"
#include "read/test_data/format.h"

static const NoticeKind unreadable_folder = {"unreadable-folder", "folders could not be searched",
                                             "check their permissions", NOTICE_FAILS_GATES};
static const NoticeKind broken_link = {"broken-link", "inputs are links that lead nowhere",
                                       "restore what they led to, or delete them",
                                       NOTICE_FAILS_GATES};
static const NoticeKind empty_folder = {
    "empty-folder", "folders hold no file with a suffix that covlap searches for",
    "check the step that should have filled them, or name the files themselves",
    NOTICE_FAILS_GATES};
static const NoticeKind repeated_input = {
    "repeated-input", "inputs were reached more than once, and count once", NULL, NOTICE_EXPECTED};
static const NoticeKind own_output = {"own-output",
                                      "files that this command writes were not read as inputs",
                                      "to add to one, name it as an input too", NOTICE_EXPECTED};

typedef VECTOR(const Name *) Names;

typedef struct {
    const Name *path;
    size_t first, end; /* of its inputs */
} SearchedFolder;

typedef struct {
    const Discovery *discovery;
    FoundInputs *found;
    Pairing pairing;
    const Name *operand; /* NULL while searching --object-dir or --notes */
    bool notes_only;
    bool saw_notes, saw_input;
    Map notes_folders; /* by identity */
    Names empty_folders;
    VECTOR(SearchedFolder) folders;
} Search;

bool is_build_probe(Str path) {
    static const char *const globs[] = {
        "*CMakeFiles/*/CompilerId*/*", "*CMakeFiles/CMakeTmp/*",   "*CMakeFiles/CMakeScratch/*",
        "*CMakeFiles/Check*/*.bin",    "*CMakeFiles/FindOpenMP/*", "*CMakeFiles/3.*/*",
        "*CMakeFiles/4.*/*",           "*meson-private/*",         "*/a-conftest.gc??"};
    if (!str_contains(path, STR("CMakeFiles/")) && !str_contains(path, STR("meson-private/")) &&
        !str_contains(path, STR("conftest.")))
        return false;
    char *text = str_duplicate(path);
    bool matches = false;
    for (size_t i = 0; i < COUNT_OF(globs) && !matches; i++)
        matches = fnmatch(globs[i], text, 0) == 0;
    free(text);
    return matches;
}

static void add_input(Search *search, FoundHow how, Str path, const char *left_out) {
    const Name *name = name_intern(search->discovery->names, path);
    VECTOR_PUSH(search->found,
                (FoundInput){.how = how, .path = name, .run = name, .left_out = left_out});
}

static void visit_unreadable(void *context, Str path) {
    const Search *search = context;
    notices_add(search->discovery->notices, &unreadable_folder, 1, "%.*s: %s", (int)path.size,
                path.data, strerror(errno));
}

static bool is_readable_input(Search *search, Str path) {
    errno = 0;
    if (is_regular_file(path.data)) /* a FIFO would block */
        return true;
    if (errno == EACCES)
        visit_unreadable(search, path);
    else if (errno != 0)
        notices_add(search->discovery->notices, &broken_link, 1, "%s", path.data);
    return false;
}

static bool is_sought(const Search *search, Str path) {
    return is_compiler_data(path) ? !search->notes_only || is_compiler_notes(path)
                                  : search->operand != NULL && input_suffix_is_searched(path);
}

static void visit_regular_file(void *context, Str path) {
    Search *search = context;
    if (!is_sought(search, path))
        return;
    search->saw_input = true;
    if (!is_compiler_data(path))
        add_input(search, FOUND_SEARCHED, path, NULL);
    else if (is_build_probe(path))
        add_input(search, FOUND_SEARCHED, path, "the build system's test of the compiler");
    else
        search->saw_notes |=
            pairing_add(&search->pairing, path, search->operand, search->notes_only);
}

static void visit_file(void *context, Str path) {
    if (is_sought(context, path) && is_readable_input(context, path))
        visit_regular_file(context, path);
}

/* A folder of --notes gives no counters, even if it lies inside an operand. */
static bool enter_folder(void *context, Str path) {
    const Search *search = context;
    return search->notes_only || search->notes_folders.count == 0 ||
           map_get(&search->notes_folders, file_identity(path.data)) == MAP_ABSENT;
}

static bool has_suffix(const FoundInput *input, Str suffix) {
    Str path = name_str(input->path);
    str_strip_suffix(&path, STR(".gz"));
    return str_ends_with(path, suffix);
}

/* What `covlap run` stored was not made of the counters beside it. */
static void pass_over(FoundInput *input) {
    if (!has_suffix(input, STR(TEST_DATA_SUFFIX)))
        input->how = FOUND_BESIDE_COMPILED;
}

static bool search_folder(Search *search, const char *folder, Error *error) {
    FolderVisitor visitor = {.file = visit_file,
                             .regular_file = visit_regular_file,
                             .enter = enter_folder,
                             .unreadable = visit_unreadable,
                             .context = search,
                             .workers = search->discovery->workers};
    size_t first = search->found->count;
    search->saw_notes = search->saw_input = false;
    bool ok = folder_walk(folder, &visitor, error);
    if (ok && !search->saw_input)
        VECTOR_PUSH(&search->empty_folders,
                    name_intern(search->discovery->names, str_from(folder)));
    VECTOR_PUSH(&search->folders,
                (SearchedFolder){name_intern(search->discovery->names, str_from(folder)), first,
                                 search->found->count});
    for (size_t i = first; search->saw_notes && i < search->found->count; i++)
        pass_over(&search->found->items[i]);
    return ok;
}

/* With --threads or --kcore, perf record writes a folder, with the header in `data`. */
static bool perf_folder_header(Buffer *header, Str folder) {
    buffer_format(header, "%.*s/kcore_dir", (int)folder.size, folder.data);
    bool has_kcore = is_folder(buffer_text(header));
    header->size = 0;
    buffer_format(header, "%.*s/data.0", (int)folder.size, folder.data);
    if (!has_kcore && !is_regular_file(buffer_text(header)))
        return false;
    header->size -= strlen(".0");
    return is_regular_file(buffer_text(header));
}

static bool add_path(Search *search, const char *path, Error *error) {
    Str name = str_from(path);
    while (name.size > 1 && str_strip_suffix(&name, STR("/")))
        continue;
    search->operand = name_intern(search->discovery->names, name);
    Buffer header = {0};
    bool is_recording = perf_folder_header(&header, name);
    if (is_recording)
        add_input(search, FOUND_NAMED, buffer_str(&header), NULL);
    buffer_free(&header);
    if (is_folder(path))
        return is_recording || search_folder(search, path, error);
    if (is_compiler_data(name) && is_regular_file(path))
        pairing_add_with_partner(&search->pairing, name, search->operand);
    else
        add_input(search, FOUND_NAMED, str_from(path), NULL);
    return true;
}

static bool add_list(Search *search, const char *path, Error *error) {
    Input *list = input_open(path, error);
    if (list == NULL)
        return false;
    bool ok = true;
    for (Str line; ok && input_next_plain_line(list, &line);) {
        /* Spaces around a name are a slip, unless there is a file of just that name. */
        char *exact = str_duplicate(line), *trimmed = str_duplicate(str_trim(line));
        bool spaces_meant = strcmp(exact, trimmed) != 0 && is_regular_file(exact);
        if (trimmed[0] != '\0')
            ok = add_path(search, spaces_meant ? exact : trimmed, error);
        free(exact);
        free(trimmed);
    }
    return input_finish(list, ok, error);
}

static bool search_all(Search *search, const char *const *operands, size_t count, Error *error) {
    const ReadOptions *options = search->discovery->options;
    VECTOR_EACH (const char *const, folder, &options->notes_dirs)
        map_set(&search->notes_folders, file_identity(*folder), 0);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = operands[i][0] == '@' ? add_list(search, operands[i] + 1, error)
                                   : add_path(search, operands[i], error);
    search->operand = NULL;
    VECTOR_EACH (const char *const, folder, &options->object_dirs)
        ok = ok && search_folder(search, *folder, error);
    search->notes_only = true;
    VECTOR_EACH (const char *const, folder, &options->notes_dirs)
        ok = ok && search_folder(search, *folder, error);
    return ok;
}

/* A tree with programs yields its raw profiles, or without any its indexed ones, and nothing that
 * may have been made of those. */
static void keep_only_profiles(FoundInputs *found, const SearchedFolder *folder) {
    bool any_raw = false, any_indexed = false;
    for (size_t i = folder->first; i < folder->end; i++) {
        any_raw |= has_suffix(&found->items[i], STR(".profraw"));
        any_indexed |= has_suffix(&found->items[i], STR(".profdata"));
    }
    for (size_t i = folder->first; (any_raw || any_indexed) && i < folder->end; i++)
        if (has_suffix(&found->items[i], any_raw ? STR(".profraw") : STR(".profdata")))
            found->items[i].how = FOUND_SEARCHED;
        else
            pass_over(&found->items[i]);
}

static int order_programs(const void *left, const void *right) {
    const FoundProgram *a = left, *b = right;
    return a->named != b->named ? ORDER_OF(b->named, a->named) : name_compare(a->path, b->path);
}

static bool find_programs(Search *search, FoundPrograms *programs, Error *error) {
    const Discovery *discovery = search->discovery;
    bool wanted = false, ok = true;
    VECTOR_EACH (const FoundInput, input, search->found)
        wanted |= has_suffix(input, STR(".profraw")) || has_suffix(input, STR(".profdata")) ||
                  has_suffix(input, STR(TEST_DATA_SUFFIX));
    VECTOR_EACH (const char *const, path, &discovery->options->binaries)
        if (is_folder(*path))
            ok = ok && discover_programs(*path, discovery->names, discovery->workers.jobs, programs,
                                         error);
        else
            VECTOR_PUSH(programs,
                        (FoundProgram){name_intern(discovery->names, str_from(*path)), true});
    VECTOR_EACH (const SearchedFolder, folder, &search->folders) {
        size_t before = programs->count;
        if (wanted && discovery->options->finds_programs && discovery->options->binaries.count == 0)
            ok = ok && discover_programs(folder->path->text, discovery->names,
                                         discovery->workers.jobs, programs, error);
        if (programs->count > before || discovery->options->binaries.count > 0)
            keep_only_profiles(search->found, folder);
    }
    VECTOR_SORT(programs, order_programs);
    return ok;
}

/* Of two names for one file, the one that was given outright stays. */
static int order_inputs(const void *left, const void *right) {
    const FoundInput *a = left, *b = right;
    if (a->size != b->size)
        return ORDER_OF(b->size, a->size);
    if (a->how != b->how)
        return ORDER_OF(a->how, b->how);
    int order = name_compare(a->path, b->path);
    return order != 0 ? order : name_compare(a->counters, b->counters);
}

static Map identities_of(const TextList *paths) {
    Map identities = {0};
    for (size_t i = 0; i < paths->count; i++)
        if (is_regular_file(paths->items[i]))
            map_set(&identities, file_identity(paths->items[i]), i);
    return identities;
}

static bool leave_out_repeats_and_outputs(const Discovery *discovery, FoundInputs *found,
                                          Error *error) {
    Map outputs = identities_of(&discovery->outputs), seen = {0};
    bool ok = true;
    VECTOR_EACH (FoundInput, input, found) {
        const char *path = (input->counters ? input->counters : input->path)->text;
        uint64_t identity = strcmp(path, "-") == 0 ? 0 : input->identity;
        if (identity == 0 || input->left_out != NULL)
            continue;
        size_t index = (size_t)(input - found->items), output = map_get(&outputs, identity);
        size_t first = map_index(&seen, identity, index);
        if (output != MAP_ABSENT && input->how != FOUND_NAMED) {
            input->left_out = "this command's output";
            notices_add(discovery->notices, &own_output, first == index, "%s", path);
        } else if (output != MAP_ABSENT && output >= discovery->sum_outputs) {
            ok = FAIL(error, "%s is an input, and would be replaced by an output", path);
        } else if (first != index && !discovery->options->repeats_count) {
            input->left_out = "the same file as another input";
            notices_add(discovery->notices, &repeated_input, input->how != FOUND_BESIDE_COMPILED,
                        "%s", path);
        }
    }
    map_free(&outputs);
    map_free(&seen);
    return ok;
}

static bool measure_input(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    FoundInput *input = &((FoundInputs *)context)->items[index];
    input->size = file_size_and_identity(input->path->text, &input->identity);
    if (input->counters)
        input->identity = file_identity(input->counters->text);
    input->format = input->how == FOUND_COMPILED ? &gcno_format : NULL;
    return true;
}

bool discover_inputs(const Discovery *discovery, const char *const *operands, size_t count,
                     FoundInputs *found, FoundPrograms *programs, Error *error) {
    Search search = {.discovery = discovery, .found = found, .pairing = {.discovery = discovery}};
    bool ok =
        search_all(&search, operands, count, error) && find_programs(&search, programs, error);
    VECTOR_FREE(&search.folders);
    pairing_finish(&search.pairing, found);
    /* With no input at all, the caller's error says it. */
    for (size_t i = 0; found->count > 0 && i < search.empty_folders.count; i++)
        notices_add(discovery->notices, &empty_folder, 1, "%s",
                    search.empty_folders.items[i]->text);
    VECTOR_FREE(&search.empty_folders);
    map_free(&search.notes_folders);
    parallel_for(discovery->workers, NULL, found->count, measure_input, found, error);
    VECTOR_SORT(found, order_inputs);
    return ok && leave_out_repeats_and_outputs(discovery, found, error);
}
