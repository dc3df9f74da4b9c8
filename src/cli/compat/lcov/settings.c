#include "cli/compat/lcov/settings.h"

#include "cli/messages.h"

const char *tool_name(Tool tool) {
    return tool == TOOL_LCOV ? "lcov" : tool == TOOL_GENINFO ? "geninfo" : "genhtml";
}

void tool_warn(Tool tool, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    print_message(tool_name(tool), "WARNING: ", buffer_str(&text));
    buffer_free(&text);
}

const char *setting_text(const Settings *settings, Setting setting, const char *fallback) {
    const TextList *values = &settings->values[setting];
    return values->count > 0 ? VECTOR_LAST(values) : fallback;
}

bool setting_on(const Settings *settings, Setting setting, bool fallback) {
    const char *text = setting_text(settings, setting, NULL);
    return text ? text[0] != '\0' && strcmp(text, "0") != 0 : fallback;
}

bool setting_number(const Settings *settings, Setting setting, double *value, Error *error) {
    const char *text = setting_text(settings, setting, NULL);
    Str number = str_from(text);
    str_strip_suffix(&number, STR("%"));
    return !text || (str_to_double(number, value) && *value >= 0) ||
           FAIL(error, "expected a number, not '%s'", text);
}

bool setting_lists(const Settings *settings, Setting setting, const char *word) {
    VECTOR_EACH (const char *const, value, &settings->values[setting])
        for (Str rest = str_from(*value), field; str_next_field(&rest, ',', &field);)
            if (str_equal_ignoring_case(str_trim(field), str_from(word)))
                return true;
    return false;
}

void settings_free(Settings *settings) {
    for (size_t i = 0; i < SETTING_COUNT; i++)
        VECTOR_FREE(&settings->values[i]);
    VECTOR_FREE(&settings->operands);
    arena_free(&settings->arena);
}
