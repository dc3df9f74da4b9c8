/* Each option takes all its values from one place: the command line, or else the command's section,
 * or else the top of the file. The keys of every section are checked, whichever command runs. */
#include "cli/options/config.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "cli/options/config_trust.h"
#include "cli/options/root.h"
#include "read/config_file.h"

typedef enum { FROM_NOWHERE, FROM_TOP, FROM_SECTION, FROM_COMMAND_LINE } Origin;

typedef struct {
    const ConfigEntry *entry;
    OptionId id;
    Origin origin;
} Setting;

typedef struct {
    Arguments *arguments;
    const char *path; /* as messages show it */
    Str folder;       /* absolute */
    bool found;       /* at the root, and not named by the user */
    Origin winner[OPTION_COUNT];
    VECTOR(Setting) settings; /* those that concern this command */
    Buffer scratch;
} Config;

/* OPTION_COUNT if none of these commands has it. */
static OptionId option_named(const char *name, unsigned commands) {
    int id = 0;
    while (id < OPTION_COUNT && (strcmp(option_get((OptionId)id)->name, name) != 0 ||
                                 !(option_get((OptionId)id)->commands & commands)))
        id++;
    return (OptionId)id;
}

static bool fail_unknown(const char *kind, const char *word, TextList *known, Error *error) {
    const char *nearest = suggest_nearest(str_from(word), known->items, known->count);
    VECTOR_FREE(known);
    if (nearest == NULL)
        return FAIL(error, "unknown %s '%.200s'", kind, word);
    return FAIL(error, "unknown %s '%.200s'; did you mean '%s'?", kind, word, nearest);
}

static bool fail_unknown_option(const char *name, unsigned commands, Error *error) {
    TextList known = {0};
    for (int id = 0; id < OPTION_COUNT; id++)
        if (option_get((OptionId)id)->commands & commands)
            VECTOR_PUSH(&known, option_get((OptionId)id)->name);
    return fail_unknown("option", name, &known, error);
}

static bool find_section(const char *name, const Command **section, Error *error) {
    TextList known = {0};
    for (size_t i = 0; (*section = command_at(i)) != NULL; i++) {
        if (!((*section)->bit & IN_LOADING))
            continue;
        if (strcmp((*section)->name, name) == 0) {
            VECTOR_FREE(&known);
            return true;
        }
        VECTOR_PUSH(&known, (*section)->name);
    }
    return fail_unknown("section", name, &known, error);
}

/* `section` is NULL at the top of the file. */
static bool note_setting(Config *config, const ConfigEntry *entry, const Command *section,
                         Error *error) {
    const Command *command = config->arguments->command;
    unsigned commands = section != NULL ? section->bit : IN_LOADING;
    OptionId id = option_named(entry->key, commands);
    if (id == OPTION_COUNT && section != NULL &&
        option_named(entry->key, IN_LOADING) != OPTION_COUNT)
        return FAIL(error, "'%s' is not an option of %s", entry->key, section->name);
    if (id == OPTION_COUNT)
        return fail_unknown_option(entry->key, commands, error);
    if (id == OPT_CONFIG || id == OPT_NO_CONFIG || id == OPT_UNSET || id == OPT_HELP)
        return FAIL(error, "'%s' works only on the command line", entry->key);
    id = option_named(entry->key, commands & command->bit);
    /* [report] also holds for `test`, but not the other way round. */
    if (id != OPTION_COUNT && (section == NULL || (section->bit & ~command->bit) == 0)) {
        Origin origin = section != NULL ? FROM_SECTION : FROM_TOP;
        config->winner[id] = origin > config->winner[id] ? origin : config->winner[id];
        VECTOR_PUSH(&config->settings, (Setting){entry, id, origin});
    }
    return true;
}

static bool apply_flag(Arguments *arguments, OptionId id, const char *value, Error *error) {
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "1", "0"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (value == NULL || str_equal_ignoring_case(str_from(value), str_from(words[i]))) {
            arguments->values[id].count = 0;
            return i % 2 == 1 || arguments_add(arguments, id, NULL, error);
        }
    }
    return FAIL(error, "'%s' takes true or false, not '%.200s'", option_get(id)->name, value);
}

/* Where in a value a path starts, or STR_NOT_FOUND. */
static size_t path_offset(const Option *option, Str value) {
    Str placeholder = str_from(option->placeholder);
    size_t equals = str_find_byte(value, '=');
    if (str_ends_with(placeholder, STR("=FILE")))
        return equals == STR_NOT_FOUND ? equals : equals + 1;
    if (str_equal(placeholder, STR("PROGRAM")) && str_find_byte(value, '/') == STR_NOT_FOUND)
        return STR_NOT_FOUND;
    if (str_equal(placeholder, STR("INPUT")) && str_starts_with(value, STR("@")))
        return 1;
    return option->type == VALUE_FILE || option->type == VALUE_FOLDER ? 0 : STR_NOT_FOUND;
}

static bool apply_value(Config *config, OptionId id, const char *value, Error *error) {
    Arguments *arguments = config->arguments;
    size_t offset = path_offset(option_get(id), str_from(value));
    const char *operand = offset == STR_NOT_FOUND ? value : value + offset;
    if (offset != STR_NOT_FOUND && operand[0] != '\0' && strcmp(operand, "-") != 0) {
        operand = path_normalise(&config->scratch, config->folder, str_from(operand)).data;
        value = arena_format(&arguments->arena, "%.*s%s", (int)offset, value, operand).data;
    }
    const char *refused = config->found ? config_distrust(id, operand, config->folder) : NULL;
    if (refused != NULL)
        return FAIL(error,
                    "a file that covlap only found may not %s; to trust it, name it with --config",
                    refused);
    return arguments_add(arguments, id, value, error);
}

static bool apply_setting(Config *config, const Setting *setting, Error *error) {
    const Option *option = option_get(setting->id);
    const char *value = setting->entry->value;
    if (setting->origin != config->winner[setting->id])
        return true;
    if (option->type == VALUE_NONE)
        return apply_flag(config->arguments, setting->id, value, error);
    if (value == NULL)
        return FAIL(error, "'%s' needs a value: %s = %s", option->name, option->name,
                    option->placeholder);
    return value[0] == '\0' || apply_value(config, setting->id, value, error);
}

static bool fail_at(const Config *config, const ConfigEntry *entry, Error *error) {
    return FAIL(error, "%s:%llu: %s", config->path, (unsigned long long)entry->line,
                error->message);
}

static bool apply_entries(Config *config, const ConfigEntries *entries, Error *error) {
    const Command *section = NULL;
    VECTOR_EACH (const ConfigEntry, entry, entries) {
        if (!(entry->opens_section ? find_section(entry->key, &section, error)
                                   : note_setting(config, entry, section, error)))
            return fail_at(config, entry, error);
    }
    VECTOR_EACH (const Setting, setting, &config->settings) {
        if (!apply_setting(config, setting, error))
            return fail_at(config, setting->entry, error);
    }
    return true;
}

static bool apply_file(Config *config, Error *error) {
    Input *input = input_open(config->path, error);
    if (input == NULL)
        return false;
    ConfigEntries entries = {0};
    bool ok = config_file_read(input, &config->arguments->arena, &entries, error) &&
              apply_entries(config, &entries, error);
    input_close(input);
    VECTOR_FREE(&entries);
    return ok;
}

static bool note_command_line(Config *config, Error *error) {
    const Arguments *arguments = config->arguments;
    for (int id = 0; id < OPTION_COUNT; id++)
        if (option_given(arguments, (OptionId)id))
            config->winner[id] = FROM_COMMAND_LINE;
    const TextList *unset = &arguments->values[OPT_UNSET];
    for (size_t i = 0; i < unset->count; i++) {
        const char *name = unset->items[i] + strspn(unset->items[i], "-");
        OptionId id = option_named(name, arguments->command->bit);
        if (id == OPTION_COUNT) {
            fail_unknown_option(name, arguments->command->bit, error);
            return FAIL(error, "--unset: %s", error->message);
        }
        config->winner[id] = FROM_COMMAND_LINE;
    }
    return true;
}

/* Sets the path and the folder; false if there is no file to read. */
static bool locate(Config *config) {
    Arguments *arguments = config->arguments;
    config->path = option_text(arguments, OPT_CONFIG, NULL);
    config->found = config->path == NULL;
    if (config->found) {
        config->folder = arena_copy(&arguments->arena, root_find(arguments, &config->scratch));
        Str path = path_normalise(&config->scratch, config->folder, STR("covlap.conf"));
        config->path = arena_copy(&arguments->arena, path).data;
        return is_regular_file(config->path);
    }
    /* A pipe has no folder of its own. */
    Str name = is_regular_file(config->path) ? str_from(config->path) : STR("-");
    char *current = getcwd(NULL, 0);
    Str path = path_normalise(&config->scratch, str_from(current), name);
    config->folder = arena_copy(&arguments->arena, path_folder(path));
    free(current);
    return true;
}

bool config_apply(Arguments *arguments, Error *error) {
    if (!(arguments->command->bit & IN_LOADING))
        return true;
    if (option_given(arguments, OPT_NO_CONFIG))
        return !option_given(arguments, OPT_CONFIG) ||
               FAIL(error, "--config and --no-config contradict each other");
    Config config = {.arguments = arguments};
    bool ok = note_command_line(&config, error) && (!locate(&config) || apply_file(&config, error));
    VECTOR_FREE(&config.settings);
    buffer_free(&config.scratch);
    return ok;
}
