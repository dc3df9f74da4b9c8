#include "read/discover.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "read/gcov/pairing.h"
#include "read/registry.h"

static const NoticeKind unreadable_folder = {"unreadable-folder", "folders could not be searched",
                                             "check their permissions", false};
static const NoticeKind empty_folder = {
    "empty-folder", "folders hold no file with a suffix that covlap searches for",
    "check the step that should have filled them, or name the files themselves", false};

typedef struct {
    const Discovery *discovery;
    FoundInputs *found;
    Pairing pairing;
    const Name *operand; /* NULL while searching --object-dir */
    bool saw_notes, saw_input;
    VECTOR(const Name *) empty_folders;
} Search;

static void add_input(Search *search, FoundHow how, Str path) {
    const Name *name = name_intern(search->discovery->names, path);
    VECTOR_PUSH(search->found, (FoundInput){.how = how, .path = name, .run = name});
}

static void visit_file(void *context, Str path) {
    Search *search = context;
    bool compiled = is_compiler_data(path);
    if (!compiled && (search->operand == NULL || !input_suffix_is_searched(path)))
        return;
    if (!is_regular_file(path.data)) /* a dangling link is no data; a FIFO would block */
        return;
    search->saw_input = true;
    if (compiled)
        search->saw_notes |= pairing_add(&search->pairing, path, search->operand);
    else
        add_input(search, FOUND_SEARCHED, path);
}

static void visit_unreadable(void *context, Str path) {
    const Search *search = context;
    notices_add(search->discovery->notices, &unreadable_folder, 1, "%s: %s", path.data,
                strerror(errno));
}

static bool search_folder(Search *search, const char *folder, Error *error) {
    FolderVisitor visitor = {.file = visit_file, .unreadable = visit_unreadable, .context = search};
    size_t first = search->found->count;
    search->saw_notes = search->saw_input = false;
    bool ok = folder_walk(folder, &visitor, error);
    if (ok && !search->saw_input)
        VECTOR_PUSH(&search->empty_folders,
                    name_intern(search->discovery->names, str_from(folder)));
    for (size_t i = first; search->saw_notes && i < search->found->count; i++)
        search->found->items[i].how = FOUND_BESIDE_COMPILED;
    return ok;
}

static bool add_path(Search *search, const char *path, Error *error) {
    Str name = str_from(path);
    while (name.size > 1 && str_strip_suffix(&name, STR("/")))
        continue;
    search->operand = name_intern(search->discovery->names, name);
    if (is_folder(path))
        return search_folder(search, path, error);
    if (is_compiler_data(name) && is_regular_file(path))
        pairing_add_with_partner(&search->pairing, name, search->operand);
    else
        add_input(search, FOUND_NAMED, str_from(path));
    return true;
}

static bool add_list(Search *search, const char *path, Error *error) {
    Input *list = input_open(path, error);
    if (list == NULL)
        return false;
    bool ok = true;
    for (Str line; ok && input_next_line(list, &line);) {
        if (str_find_byte(line, '\0') != STR_NOT_FOUND) {
            ok = FAIL_AT_LINE(list, error, "a NUL byte; a list is UTF-8 text with one path a line");
            break;
        }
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

static int order_inputs(const void *left, const void *right) {
    const FoundInput *a = left, *b = right;
    if (a->size != b->size)
        return ORDER_OF(b->size, a->size);
    int order = name_compare(a->path, b->path);
    order = order != 0 ? order : name_compare(a->counters, b->counters);
    return order != 0 ? order : ORDER_OF(a->how, b->how);
}

bool discover_inputs(const Discovery *discovery, const char *const *operands, size_t count,
                     FoundInputs *found, Error *error) {
    Search search = {.discovery = discovery, .found = found, .pairing = {.discovery = discovery}};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = operands[i][0] == '@' ? add_list(&search, operands[i] + 1, error)
                                   : add_path(&search, operands[i], error);
    search.operand = NULL;
    for (size_t i = 0; ok && i < discovery->options->object_dirs.count; i++)
        ok = search_folder(&search, discovery->options->object_dirs.items[i], error);
    pairing_finish(&search.pairing, found);
    /* With no input at all, the caller's error says it. */
    for (size_t i = 0; found->count > 0 && i < search.empty_folders.count; i++)
        notices_add(discovery->notices, &empty_folder, 1, "%s",
                    search.empty_folders.items[i]->text);
    VECTOR_FREE(&search.empty_folders);
    VECTOR_EACH (FoundInput, input, found) {
        struct stat status;
        input->size = stat(input->path->text, &status) == 0 ? (uint64_t)status.st_size : 0;
    }
    VECTOR_SORT(found, order_inputs);
    return ok;
}
