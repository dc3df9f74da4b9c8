#include "cli/options/option.h"

#include <stddef.h>

static const Option options[OPTION_COUNT] = {
#define TOPIC(title)
#define OPTION(id, ...) {__VA_ARGS__},
#include "cli/options/all.def"
#undef OPTION
#undef TOPIC
};

const Option *option_get(OptionId id) {
    return &options[id];
}

const char *option_topic(OptionId id) {
    static const char *const rows[] = {
#define TOPIC(title) title,
#define OPTION(...) NULL,
#include "cli/options/all.def"
#undef OPTION
#undef TOPIC
    };
    const char *topic = NULL;
    for (size_t row = 0, passed = 0; passed <= (size_t)id; row++) {
        topic = rows[row] ? rows[row] : topic;
        passed += rows[row] == NULL;
    }
    return topic;
}
