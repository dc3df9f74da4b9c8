#include "run/build/test_switches.h"

#include <ctype.h>

#include "run/build/steps.h"

#define VERBS "(build|enable|with|use|make|compile)+"
#define TESTS "(unit|self|regression)?test(s|ing|suites?)?(enabled?)?$"

/* Lower-case letters and digits, since projects spell one name in several ways. */
static Str letters_of(Str name, Buffer *out) {
    for (size_t i = 0; i < name.size; i++)
        if (isalnum((unsigned char)name.data[i]))
            buffer_add_byte(out, (char)tolower((unsigned char)name.data[i]));
    return str_from(buffer_text(out));
}

TestSwitch test_switch_of(Str option, Str project) {
    Buffer option_letters = {0}, project_letters = {0}, own = {0};
    Str name = letters_of(option, &option_letters), owner = letters_of(project, &project_letters);
    str_strip_prefix(&owner, STR("lib"));
    buffer_format(&own, "^(lib)?(%s)?(" VERBS ")?(lib)?(%s)?" TESTS, owner.data, owner.data);
    bool is_negative = text_matches(option, "(?i)(^|[_-])(no|not|dont|disable|skip|only)[_-]");
    TestSwitch kind = text_matches(name, buffer_text(&own))             ? SWITCH_OWN
                      : text_matches(name, VERBS TESTS) && !is_negative ? SWITCH_FOREIGN
                                                                        : SWITCH_NONE;
    buffer_free(&option_letters);
    buffer_free(&project_letters);
    buffer_free(&own);
    return kind;
}
