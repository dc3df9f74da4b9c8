#include "base/path.h"

static bool is_separator(char c) {
    return c == '/' || c == '\\';
}

static bool has_drive(Str path) {
    return path.size >= 3 && (path.data[0] | 0x20) >= 'a' && (path.data[0] | 0x20) <= 'z' &&
           path.data[1] == ':' && is_separator(path.data[2]);
}

bool path_is_absolute(Str path) {
    return path.size > 0 && (is_separator(path.data[0]) || has_drive(path));
}

/* `floor` is the size of the part that `..` cannot remove: "/", "C:/" or nothing. */
static void add_component(Buffer *out, size_t floor, Str component) {
    if (component.size == 0 || str_equal(component, STR(".")))
        return;
    if (str_equal(component, STR(".."))) {
        Str kept = str_drop(buffer_str(out), floor);
        if (kept.size > 0 && !str_equal(path_base_name(kept), STR(".."))) {
            out->size = floor + path_folder(kept).size;
            return;
        }
        if (floor > 0)
            return;
    }
    if (out->size > floor)
        buffer_add_byte(out, '/');
    buffer_add(out, component);
}

static void add_components(Buffer *out, size_t floor, Str path) {
    size_t begin = 0;
    for (size_t end = 0; path.size > 0 && end <= path.size; end++) {
        if (end == path.size || is_separator(path.data[end])) {
            add_component(out, floor, (Str){path.data + begin, end - begin});
            begin = end + 1;
        }
    }
}

Str path_normalise(Buffer *out, Str folder, Str path) {
    if (folder.size == 0 || path_is_absolute(path)) {
        folder = path;
        path = STR("");
    }
    out->size = 0;
    if (has_drive(folder)) {
        buffer_add_byte(out, (char)(folder.data[0] & ~0x20)); /* Windows tools differ in its case */
        buffer_add(out, STR(":/"));
        folder = str_drop(folder, 3);
    } else if (path_is_absolute(folder)) {
        buffer_add_byte(out, '/');
    }
    size_t floor = out->size;
    add_components(out, floor, folder);
    add_components(out, floor, path);
    if (out->size == 0)
        buffer_add_byte(out, '.');
    buffer_text(out);
    return buffer_str(out);
}

Str path_base_name(Str path) {
    size_t slash = str_find_last_byte(path, '/');
    return slash == STR_NOT_FOUND ? path : str_drop(path, slash + 1);
}

Str path_folder(Str path) {
    size_t slash = str_find_last_byte(path, '/');
    return str_take(path, slash == STR_NOT_FOUND ? 0 : slash == 0 ? 1 : slash);
}

bool path_is_within(Str path, Str folder, Str *rest) {
    if (folder.size == 0 || !str_strip_prefix(&path, folder))
        return false;
    if (path.size > 0 && !str_ends_with(folder, STR("/")) && !str_strip_prefix(&path, STR("/")))
        return false;
    if (rest != NULL)
        *rest = path;
    return true;
}

bool path_ends_in(Str path, Str ending) {
    return str_strip_suffix(&path, ending) && (path.size == 0 || str_ends_with(path, STR("/")));
}

size_t path_strip_shared_suffix(Str *a, Str *b) {
    size_t shared = 0;
    while (path_base_name(*a).size > 0 && str_equal(path_base_name(*a), path_base_name(*b))) {
        *a = path_folder(*a);
        *b = path_folder(*b);
        shared++;
    }
    return shared;
}
