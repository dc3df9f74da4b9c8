#include "cli/options/config_trust.h"

#include <sys/stat.h>

#include "base/path.h"

/* The tool's usual name, perhaps for a target or of a version: arm-none-eabi-gcov, llvm-cov-19. */
static bool names_usual_tool(const Option *option, Str program) {
    Str usual = str_from(option->name);
    str_strip_suffix(&usual, STR("-tool"));
    if (str_find_byte(program, '/') != STR_NOT_FOUND)
        return false;
    while (program.size > 0 && strchr("0123456789.-_", program.data[program.size - 1]) != NULL)
        program.size--;
    return str_strip_suffix(&program, usual) &&
           (program.size == 0 || str_ends_with(program, STR("-")));
}

/* Where a normalised, absolute path really leads, though its last parts may not exist yet. False
 * if it ends in a broken link. */
static bool follow_links(Str path, Buffer *real) {
    struct stat status;
    char *existing = str_duplicate(path);
    size_t size = path.size;
    while (size > 1 && lstat(existing, &status) != 0) {
        size = path_folder(str_take(path, size)).size;
        existing[size] = '\0';
    }
    char *resolved = realpath(existing, NULL);
    Str rest = str_drop(path, size);
    str_strip_prefix(&rest, STR("/"));
    bool ok = resolved != NULL;
    if (ok)
        path_normalise(real, str_from(resolved), rest);
    free(resolved);
    free(existing);
    return ok;
}

static bool enters_repository_data(Str path) {
    for (Str part; str_next_field(&path, '/', &part);)
        if (str_equal_ignoring_case(part, STR(".git")) || str_equal_ignoring_case(part, STR(".hg")))
            return true;
    return false;
}

static bool lies_in_project(Str path, Str root) {
    Buffer real_path = {0}, real_root = {0};
    Str rest;
    bool inside = follow_links(path, &real_path) && follow_links(root, &real_root) &&
                  path_is_within(buffer_str(&real_path), buffer_str(&real_root), &rest) &&
                  !enters_repository_data(rest);
    buffer_free(&real_path);
    buffer_free(&real_root);
    return inside;
}

static bool is_written(const Option *option) {
    static const char *const names[] = {"output", "html", "also", "history", "write-accepted"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(option->name, names[i]) == 0)
            return true;
    return false;
}

const char *config_distrust(OptionId id, const char *value, Str root) {
    const Option *option = option_get(id);
    Str text = str_from(value);
    if (id == OPT_ROOT)
        return lies_in_project(text, root) ? NULL : "move the root out of its own folder";
    if (str_equal(str_from(option->placeholder), STR("PROGRAM")))
        return names_usual_tool(option, text) ? NULL : "choose a program to run";
    if (is_written(option) && !str_equal(text, STR("-")) && !lies_in_project(text, root))
        return "write outside the project's files";
    if (id == OPT_SOURCE_DIR && !lies_in_project(text, root))
        return "let the report show files from outside the root";
    return NULL;
}
