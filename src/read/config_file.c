#include "read/config_file.h"

#include <ctype.h>

static bool is_comment(Str text) {
    return text.size == 0 || text.data[0] == '#' || text.data[0] == ';';
}

/* Only a # that stands alone begins a comment, so that "Build #5" and "^#if" stay values. */
static Str without_comment(Str text) {
    for (size_t i = 1; i < text.size; i++)
        if (text.data[i] == '#' && is_space(text.data[i - 1]) &&
            (i + 1 == text.size || is_space(text.data[i + 1])))
            return str_trim(str_take(text, i));
    return str_trim(text);
}

static const char *copy_name(Arena *arena, Str name) {
    name = str_trim(name);
    str_strip_prefix(&name, STR("--"));
    char *copy = ARENA_NEW(arena, char, name.size + 1);
    for (size_t i = 0; i < name.size; i++)
        copy[i] = (char)(name.data[i] == '_' ? '-' : tolower((unsigned char)name.data[i]));
    return copy;
}

/* Text pasted from a web page has them, and a glob with one would silently match nothing. */
static bool check_spaces(const Input *input, Str text, Error *error) {
    Str no_break_space = STR("\xc2\xa0");
    return !(str_starts_with(text, no_break_space) || str_ends_with(text, no_break_space)) ||
           FAIL_AT_LINE(input, error, "a no-break space (U+00A0) stands in place of a space");
}

/* Quotes keep everything between them; there are no escapes. */
static bool read_value(const Input *input, Str text, Str *value, Error *error) {
    Str quoted = str_trim(text), after;
    if (quoted.size == 0 || (quoted.data[0] != '"' && quoted.data[0] != '\'')) {
        *value = without_comment(text);
        return check_spaces(input, *value, error);
    }
    if (!str_cut(str_drop(quoted, 1), quoted.data[0], value, &after))
        return FAIL_AT_LINE(input, error, "the closing quote is missing");
    return is_comment(str_trim(after)) ||
           FAIL_AT_LINE(input, error,
                        "text follows the closing quote; give one value on each line");
}

static bool read_entry(const Input *input, Str row, Arena *arena, ConfigEntry *entry,
                       Error *error) {
    Str name = without_comment(row), rest, value = {0};
    if (str_strip_prefix(&row, STR("["))) {
        if (!str_cut(row, ']', &name, &rest) || !is_comment(str_trim(rest)))
            return FAIL_AT_LINE(input, error, "expected [COMMAND] on a line of its own");
        entry->opens_section = true;
    } else if (str_find_byte(name, '=') != STR_NOT_FOUND && str_cut(row, '=', &name, &rest)) {
        if (!read_value(input, rest, &value, error))
            return false;
        entry->value = arena_copy(arena, value).data;
    }
    entry->key = copy_name(arena, name);
    if (!entry->opens_section && (entry->key[0] == '\0' || strpbrk(entry->key, " \t:") != NULL))
        return FAIL_AT_LINE(input, error, "expected OPTION = VALUE");
    return check_spaces(input, str_trim(name), error);
}

bool config_file_read(Input *input, Arena *arena, ConfigEntries *entries, Error *error) {
    for (Str row; input_next_plain_line(input, &row);) {
        row = str_trim(row);
        if (is_comment(row))
            continue;
        ConfigEntry entry = {.line = input_line_number(input)};
        if (!read_entry(input, row, arena, &entry, error))
            return false;
        VECTOR_PUSH(entries, entry);
    }
    return input_check(input, error);
}
