#include "cli/options/arguments.h"

#include <getopt.h>

#include "base/buffer.h"
#include "base/regex.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "cli/options/quantity.h"

/* getopt_long gives this plus the option's id for a long option, and 1 for an operand. */
enum { FIRST_LONG = 256, OPERAND = 1 };

static const char *choices_of(const Arguments *arguments, OptionId id) {
    return id == OPT_FORMAT ? arguments->command->formats : option_get(id)->placeholder;
}

/* Gives the choice as the table spells it, so that letter case does not matter. */
static const char *find_choice(Arguments *arguments, OptionId id, const char *value) {
    for (Str choice, rest = str_from(choices_of(arguments, id));
         str_next_field(&rest, '|', &choice);)
        if (str_equal_ignoring_case(choice, str_from(value)))
            return arena_copy(&arguments->arena, choice).data;
    return NULL;
}

static bool parse_real(const char *value, double *real) {
    Str text = str_from(value);
    str_strip_suffix(&text, STR("%"));
    return str_to_double(str_trim(text), real);
}

static uint64_t parse_quantity(ValueType type, const char *value) {
    Str text = str_from(value);
    return type == VALUE_SIZE ? parse_size(text)
                              : parse_duration(text, type == VALUE_PERIOD ? 1e6 : 1e9);
}

static bool check_value(const Option *option, const char *value, Error *error) {
    uint64_t count;
    double real;
    Regex *regex;
    switch (option->type) {
    case VALUE_FILE:
    case VALUE_FOLDER:
        return value[0] != '\0' ||
               FAIL(error, "--%s needs a path, and got an empty one", option->name);
    case VALUE_COUNT:
        return str_to_u64(str_from(value), &count) ||
               FAIL(error, "--%s takes a whole number, not '%s'", option->name, value);
    case VALUE_REAL:
        return (str_to_double(str_from(value), &real) && real >= 0) ||
               FAIL(error, "--%s takes a number such as 2.5, not '%s'", option->name, value);
    case VALUE_PERCENT:
        return (parse_real(value, &real) && real >= 0 && real <= 100) ||
               FAIL(error, "--%s takes a percentage from 0 to 100, such as 87.5, not '%s'",
                    option->name, value);
    case VALUE_DURATION:
    case VALUE_PERIOD:
        return parse_quantity(option->type, value) > 0 ||
               FAIL(error, "--%s takes a time above 0, such as 100ms or 2.5s, not '%s'",
                    option->name, value);
    case VALUE_SIZE:
        return parse_quantity(option->type, value) > 0 ||
               FAIL(error, "--%s takes a size such as 500000, 64K or 10M, not '%s'", option->name,
                    value);
    case VALUE_REGEX:
        regex = regex_compile(value, NULL, error);
        if (regex == NULL)
            return FAIL(error, "--%s: %s", option->name, error->message);
        regex_free(regex);
        return true;
    default:
        return true;
    }
}

bool arguments_add(Arguments *arguments, OptionId id, const char *value, Error *error) {
    const Option *option = option_get(id);
    const char *kept = value ? value : "";
    if (option->type == VALUE_CHOICE && (kept = find_choice(arguments, id, kept)) == NULL)
        return FAIL(error, "--%s takes %s, not '%s'", option->name, choices_of(arguments, id),
                    value ? value : "");
    if (!check_value(option, kept, error))
        return false;
    VECTOR_PUSH(&arguments->values[id], kept);
    return true;
}

static bool takes(const Arguments *arguments, OptionId id) {
    return (option_get(id)->commands & arguments->command->bit) != 0;
}

static bool reject_long_option(const Arguments *arguments, const char *word, Error *error) {
    Str name = str_drop(str_from(word), 2), value;
    str_cut(name, '=', &name, &value);
    const char *names[OPTION_COUNT];
    size_t count = 0, extensions = 0;
    bool elsewhere = false;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const char *known = option_get(id)->name;
        elsewhere |= str_equal(name, str_from(known));
        if (takes(arguments, id)) {
            names[count++] = known;
            extensions += str_starts_with(str_from(known), name);
        }
    }
    const char *nearest = suggest_nearest(name, names, count);
    if (elsewhere && extensions == 0)
        return FAIL(error, "%s does not take --%.*s", arguments->command->name, STR_SHOWN(name));
    return FAIL(error, "%s option --%.*s%s%s%s", extensions > 1 ? "ambiguous" : "unknown",
                STR_SHOWN(name), nearest ? "; did you mean --" : "", nearest ? nearest : "",
                nearest ? "?" : "");
}

static bool reject_option(const Arguments *arguments, int code, const char *word, Error *error) {
    if (code == ':')
        return FAIL(error, "%s needs a value", word);
    if (optopt >= FIRST_LONG)
        return FAIL(error, "--%s takes no value",
                    option_get((OptionId)(optopt - FIRST_LONG))->name);
    if (optopt != 0)
        return FAIL(error, "unknown option -%c; long options start with two dashes", optopt);
    return reject_long_option(arguments, word, error);
}

static OptionId id_of(const Arguments *arguments, int code) {
    OptionId id = code >= FIRST_LONG ? (OptionId)(code - FIRST_LONG) : 0;
    while (code < FIRST_LONG && !(option_get(id)->letter == code && takes(arguments, id)))
        id++;
    return id;
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error) {
    struct option long_options[OPTION_COUNT + 1] = {{0}};
    Buffer letters = {0};
    /* Operands in place, whatever POSIXLY_CORRECT says. A launched command keeps its own options.
     */
    buffer_add_text(&letters, arguments->command->launch ? "+:" : "-:");
    size_t count = 0;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = option_get(id);
        if (!takes(arguments, id))
            continue;
        bool valued = option->type != VALUE_NONE;
        long_options[count++] = (struct option){option->name, valued, NULL, FIRST_LONG + (int)id};
        if (option->letter != 0)
            buffer_format(&letters, "%c%s", option->letter, valued ? ":" : "");
    }
    optind = opterr = 0;
    bool ok = true;
    for (int code;
         ok && (code = getopt_long(argc, argv, buffer_text(&letters), long_options, NULL)) != -1;) {
        if (code == OPERAND)
            VECTOR_PUSH(&arguments->inputs, optarg);
        else if (code == '?' || code == ':')
            ok = reject_option(arguments, code, argv[optind - 1], error);
        else
            ok = arguments_add(arguments, id_of(arguments, code), optarg, error);
    }
    TextList *rest =
        arguments->command->bit == IN_EXPLAIN ? &arguments->command_words : &arguments->inputs;
    for (int i = optind; ok && i < argc; i++)
        VECTOR_PUSH(rest, argv[i]);
    buffer_free(&letters);
    return ok;
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < OPTION_COUNT; i++)
        VECTOR_FREE(&arguments->values[i]);
    VECTOR_FREE(&arguments->inputs);
    VECTOR_FREE(&arguments->command_words);
    arena_free(&arguments->arena);
}

bool option_given(const Arguments *arguments, OptionId id) {
    return arguments->values[id].count > 0;
}

const char *option_text(const Arguments *arguments, OptionId id, const char *fallback) {
    return option_given(arguments, id) ? VECTOR_LAST(&arguments->values[id]) : fallback;
}

uint64_t option_count(const Arguments *arguments, OptionId id, uint64_t fallback) {
    uint64_t count;
    return str_to_u64(str_from(option_text(arguments, id, "")), &count) ? count : fallback;
}

double option_real(const Arguments *arguments, OptionId id, double fallback) {
    double real;
    return parse_real(option_text(arguments, id, ""), &real) ? real : fallback;
}

uint64_t option_quantity(const Arguments *arguments, OptionId id) {
    return parse_quantity(option_get(id)->type, option_text(arguments, id, ""));
}

Str option_choice(const Arguments *arguments, OptionId id) {
    Str choices = str_from(option_text(arguments, id, choices_of(arguments, id))), first = {0};
    str_next_field(&choices, '|', &first);
    return first;
}

bool option_is(const Arguments *arguments, OptionId id, const char *word) {
    return str_equal(option_choice(arguments, id), str_from(word));
}
