#include "read/patch/file_name.h"

static bool is_octal(Str text, size_t index) {
    return index < text.size && text.data[index] >= '0' && text.data[index] <= '7';
}

/* Takes what follows a backslash off `text`. */
static bool unescape(Str *text, Buffer *name) {
    static const char letters[] = "abfnrtv\\\"", bytes[] = "\a\b\f\n\r\t\v\\\"";
    if (is_octal(*text, 0) && is_octal(*text, 1) && is_octal(*text, 2)) {
        const char *digits = text->data;
        buffer_add_byte(name,
                        (char)((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + digits[2] - '0'));
        *text = str_drop(*text, 3);
        return true;
    }
    size_t index = text->size > 0 ? str_find_byte(str_from(letters), text->data[0]) : STR_NOT_FOUND;
    if (index == STR_NOT_FOUND)
        return false;
    buffer_add_byte(name, bytes[index]);
    *text = str_drop(*text, 1);
    return true;
}

static bool unquote(Str text, Buffer *name) {
    while (text.size > 0) {
        char byte = text.data[0];
        text = str_drop(text, 1);
        if (byte == '"')
            return true;
        if (byte != '\\')
            buffer_add_byte(name, byte);
        else if (!unescape(&text, name))
            return false;
    }
    return false;
}

static bool starts_with_date(Str text) {
    static const char shape[] = " 0000-00-00 00:00:00";
    for (size_t i = 0; shape[i] != '\0'; i++)
        if (i == text.size ||
            (shape[i] == '0' ? !is_digit(text.data[i]) : text.data[i] != shape[i]))
            return false;
    return true;
}

/* A tab comes before the date, unless the diff was copied from a terminal. */
static size_t name_size(Str field) {
    size_t size = 0;
    while (size < field.size && field.data[size] != '\t' &&
           !starts_with_date(str_drop(field, size)))
        size++;
    return size;
}

bool patch_file_name(Str field, Buffer *name) {
    name->size = 0;
    if (!str_strip_prefix(&field, STR("\"")))
        buffer_add(name, str_trim(str_take(field, name_size(field))));
    else if (!unquote(field, name))
        return false;
    return name->size > 0 && str_find_byte(buffer_str(name), '\0') == STR_NOT_FOUND;
}
