#include "read/test_data/secrets.h"

#include <ctype.h>
#include <unistd.h>

/* A shorter value is masked only behind its name, and up to the second size only as a word. */
enum { SHORTEST_VALUE = 4, LONGEST_COMMON_WORD = 11, MAX_NAME_BYTES = 128 };

typedef VECTOR(Str) Spans;

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_name_byte(char c) {
    return is_word_byte(c) || c == '-' || c == '.';
}

static bool has_any(Str text, const char *choices, bool (*test)(Str, Str)) {
    for (Str choice, rest = str_from(choices); str_next_field(&rest, '|', &choice);)
        if (test(text, choice))
            return true;
    return false;
}

/* " api key " for API_KEY, --api-key and apiKey. `out` has room for twice the name, and 2. */
static Str spaced_words(Str name, char *out) {
    size_t size = 0;
    out[size++] = ' ';
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        bool splits =
            !isalpha(c) || (i > 0 && isupper(c) && islower((unsigned char)name.data[i - 1]));
        if (splits && out[size - 1] != ' ')
            out[size++] = ' ';
        if (isalpha(c))
            out[size++] = (char)tolower(c);
    }
    if (out[size - 1] != ' ')
        out[size++] = ' ';
    return (Str){out, size};
}

static bool is_in_capitals(Str name) {
    for (size_t i = 0; i < name.size; i++)
        if (islower((unsigned char)name.data[i]))
            return false;
    return true;
}

static bool name_looks_secret(Str name) {
    char room[2 * MAX_NAME_BYTES + 2];
    str_strip_prefix(&name, STR("-D"));
    Str words = spaced_words(str_take(name, MAX_NAME_BYTES), room);
    if (has_any(words, " file | path | dir | sock | stdin | fd | url | length | type | mode ",
                str_ends_with) ||
        str_starts_with(words, STR(" no ")) || str_equal(name, STR("PWD")))
        return false;
    return has_any(words,
                   "dbpass|sshpass|userpass|accesskey|privatekey|"
                   "password|passwd|passphrase|secret|credential|token |apikey| pass | pwd | pw |"
                   " auth | authorization | cookie | bearer | jwt | api key | access key |"
                   " private key | license key | signing key | encryption key | ssh key |"
                   " account key | master key | client key | app key | deploy key ",
                   str_contains) ||
           (is_in_capitals(name) && has_any(words, " key | pat | creds ", str_ends_with));
}

/* Up to the closing quote, or else to one of `ends`. A NUL always ends it. */
static Str value_at(Str rest, const char *ends) {
    str_strip_prefix(&rest, STR("\\"));
    const char quote[] = {(char)(rest.size > 0 ? rest.data[0] : 0), 0};
    if (quote[0] == '"' || quote[0] == '\'') {
        rest = str_drop(rest, 1);
        ends = quote;
    }
    size_t size = 0;
    while (size < rest.size && !strchr(ends, rest.data[size]))
        size++;
    return str_take(rest, size);
}

static Str after_spaces(Str rest) {
    while (str_strip_prefix(&rest, STR(" ")))
        continue;
    return rest;
}

/* What follows a secret name: `=value`, `: value`, `": "value"`, or an option's next word. */
static Str value_after(Str name, Str rest, bool starts_word) {
    static const char shell_ends[] = " \t\n;&|'\"";
    if (!str_starts_with(rest, STR("\"\0")) && !str_strip_prefix(&rest, STR("\"")))
        str_strip_prefix(&rest, STR("'"));
    if (str_strip_prefix(&rest, STR("=")))
        return value_at(rest, starts_word ? "" : shell_ends);
    if (!str_starts_with(rest, STR("::")) && str_strip_prefix(&rest, STR(":")))
        return value_at(after_spaces(rest), "\n'\",}");
    bool own_word = str_strip_prefix(&rest, STR("\0"));
    if (name.data[0] != '-' || (!own_word && !str_starts_with(rest, STR(" "))))
        return STR("");
    rest = after_spaces(rest);
    return str_starts_with(rest, STR("-")) ? STR("") : value_at(rest, own_word ? "" : shell_ends);
}

/* In `user:password@host`. A long name alone is a token. */
static Str url_password(Str rest) {
    enum { SHORTEST_TOKEN = 20 };
    Str login, host, user, password;
    Str url = value_at(rest, " \t\n'\"");
    Str authority = str_take(url, str_find_byte(url, '/'));
    if (!str_cut_last(authority, '@', &login, &host) &&
        /* A password may hold a slash; a port before a path with an @ is digits. */
        !(str_cut(authority, ':', &user, &password) && !str_to_u64(password, &(uint64_t){0}) &&
          str_cut_last(url, '@', &login, &host)))
        return STR("");
    return str_cut(login, ':', &user, &password) ? password
           : login.size >= SHORTEST_TOKEN        ? login
                                                 : STR("");
}

/* As in `curl -u user:password`. */
static Str login_password(Str name, Str rest) {
    Str user, password;
    return has_any(name, "-u|--user|--proxy-user", str_equal) &&
                   str_cut(value_after(name, rest, false), ':', &user, &password) &&
                   !str_to_u64(password, &(uint64_t){0})
               ? password
               : STR("");
}

/* In order, and without overlap. */
static void find_secrets(Str text, Spans *spans) {
    for (size_t at = 0; at < text.size;) {
        size_t end = at;
        while (end < text.size && is_name_byte(text.data[end]))
            end++;
        Str name = {text.data + at, end - at}, rest = str_drop(text, end);
        Str value = name.size == 0                        ? STR("")
                    : str_strip_prefix(&rest, STR("://")) ? url_password(rest)
                    : name_looks_secret(name) ? value_after(name, rest, !at || !text.data[at - 1])
                                              : login_password(name, rest);
        if (value.size > 0)
            VECTOR_PUSH(spans, value);
        at = value.size > 0 ? (size_t)(value.data + value.size - text.data) : end + (end == at);
    }
}

static void add_value(Secrets *secrets, Str value) {
    Str scheme, token;
    if (value.size >= SHORTEST_VALUE && value.data[0] != '$' &&
        !has_any(value, "true|false|none|null|auto", str_equal_ignoring_case))
        VECTOR_PUSH(&secrets->values, value);
    if (str_cut(value, ' ', &scheme, &token) && has_any(scheme, "Bearer|Basic|token", str_equal))
        add_value(secrets, token);
}

void secrets_learn(Secrets *secrets, Str text) {
    Spans spans = {0};
    find_secrets(text, &spans);
    VECTOR_EACH (const Str, span, &spans)
        add_value(secrets, *span);
    VECTOR_FREE(&spans);
}

void secrets_learn_environment(Secrets *secrets) {
    for (char **variable = environ; *variable; variable++) {
        Str name, value;
        if (!str_cut(str_from(*variable), '=', &name, &value))
            continue;
        if (name_looks_secret(name))
            add_value(secrets, value);
        else if (str_contains(value, STR("://")))
            secrets_learn(secrets, value);
    }
}

void secrets_free(Secrets *secrets) {
    VECTOR_FREE(&secrets->values);
}

/* With PASSWORD=test, `unit_test` and `tests` must stay readable. */
static bool may_be_common_word(Str value) {
    for (size_t i = 0; i < value.size; i++)
        if (!islower((unsigned char)value.data[i]))
            return value.size == SHORTEST_VALUE;
    return value.size <= LONGEST_COMMON_WORD;
}

static void mark_value(Str text, Str value, bool *hidden) {
    bool only_as_word = may_be_common_word(value);
    for (size_t at = 0, step; (step = str_find(str_drop(text, at), value)) != STR_NOT_FOUND; at++) {
        at += step;
        size_t end = at + value.size;
        if (!only_as_word || ((at == 0 || !is_word_byte(text.data[at - 1])) &&
                              (end == text.size || !is_word_byte(text.data[end]))))
            memset(hidden + at, true, value.size);
    }
}

/* Without `spans`, only what cannot be a common word. */
static Str mask(const Secrets *secrets, const Spans *spans, Str text, Arena *arena) {
    bool *hidden = allocate_zeroed(text.size, sizeof *hidden);
    for (size_t i = 0; spans && i < spans->count; i++)
        memset(hidden + (spans->items[i].data - text.data), true, spans->items[i].size);
    VECTOR_EACH (const Str, value, &secrets->values)
        if (spans || !may_be_common_word(*value))
            mark_value(text, *value, hidden);
    Buffer out = {0};
    for (size_t i = 0; i < text.size; i++)
        if (!hidden[i])
            buffer_add_byte(&out, text.data[i]);
        else if (i == 0 || !hidden[i - 1])
            buffer_add_text(&out, SECRET_MASK);
    Str masked = str_equal(buffer_str(&out), text) ? text : arena_copy(arena, buffer_str(&out));
    buffer_free(&out);
    free(hidden);
    return masked;
}

Str secrets_mask_known(const Secrets *secrets, Str text, Arena *arena) {
    return mask(secrets, NULL, text, arena);
}

Str secrets_mask(const Secrets *secrets, Str text, Arena *arena) {
    Spans spans = {0};
    find_secrets(text, &spans);
    Str masked = mask(secrets, &spans, text, arena);
    VECTOR_FREE(&spans);
    return masked;
}

void test_file_mask(TestFile *file, const Secrets *known, Arena *arena) {
    const TestFile before = *file;
    Secrets secrets = {0};
    VECTOR_APPEND(&secrets.values, known->values.items, known->values.count);
    /* A case's command was masked before the framework's words for the case were added. */
    bool is_case = file->case_name.size > 0;
    Str (*mask_command)(const Secrets *, Str, Arena *) =
        is_case ? secrets_mask_known : secrets_mask;
    if (!is_case)
        secrets_learn(&secrets, file->command);
    secrets_learn(&secrets, file->environment);
    file->command = mask_command(&secrets, file->command, arena);
    file->environment = secrets_mask(&secrets, file->environment, arena);
    file->folder = secrets_mask_known(&secrets, file->folder, arena);
    if (file->command.data != before.command.data || file->folder.data != before.folder.data ||
        file->environment.data != before.environment.data)
        file->flags |= TEST_MASKED;
    /* A suite's names come from its sources. */
    file->name = (is_case || file->build.size > 0 ? secrets_mask_known
                                                  : secrets_mask)(&secrets, file->name, arena);
    file->case_name = secrets_mask_known(&secrets, file->case_name, arena);
    file->loss = secrets_mask_known(&secrets, file->loss, arena);
    secrets_free(&secrets);
}
