/* What the conventions of C and POSIX say about the result of a library call. */
#include "analyze/explain/parts.h"

static const WordList null_on_failure = WORD_LIST(
    " malloc calloc realloc reallocarray aligned_alloc strdup strndup fopen fdopen freopen tmpfile "
    "popen opendir fdopendir dlopen getcwd realpath mkdtemp ");
static const WordList zero_on_success = WORD_LIST(
    " access bind chdir chmod chown clock_gettime close closedir connect fchmod fchown fclose "
    "fdatasync fflush fseek fstat fstatat fsync ftruncate "
    "getaddrinfo gethostname getifaddrs getnameinfo getpeername getrlimit getrusage getsockname "
    "getsockopt gettimeofday ioctl kill link listen lstat mkdir "
    "mprotect munmap pipe pipe2 posix_memalign rename rmdir sem_init setenv setgid setrlimit "
    "setsockopt setuid shutdown sigaction sigemptyset sigfillset sigprocmask "
    "socketpair stat statfs symlink sysinfo tcgetattr tcsetattr uname unlink unsetenv ");

bool is_pure_call(const Tokens *tokens, uint32_t call) {
    Str name = token_text(tokens, call);
    return ((str_starts_with(name, STR("str")) || str_starts_with(name, STR("mem")) ||
             str_starts_with(name, STR("wcs"))) &&
            !token_is_in_list(tokens, call, null_on_failure) &&
            !TOKEN_IS(tokens, call, "memfd_create")) ||
           str_starts_with(name, STR("__builtin")) ||
           TOKEN_IS_AMONG(
               tokens, call,
               " isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit isnan "
               "isinf tolower toupper atoi atol atof abs fabs min max "
               "move forward htons htonl ntohs ntohl sizeof offsetof alignof assert snprintf "
               "sprintf sscanf va_arg likely unlikely if while for switch return match "
               "int long char bool unsigned double float void size_t ");
}

static bool is_null(const Tokens *tokens, uint32_t at) {
    return TOKEN_IS_AMONG(tokens, at, " NULL nullptr ");
}

bool needs_failure(const Tokens *tokens, const Condition *condition, const Tokens *call_tokens,
                   uint32_t call) {
    uint32_t first = condition->first_token, last = condition->end_token - 1, comparison = first;
    bool needs = str_equal(condition->needs, STR("true"));
    if (condition->form != CONDITION_TRUTH)
        return false;
    for (uint32_t at = first; at < last; at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == MARK_AND || mark == MARK_OR)
            return false;
        if (mark == '<' || mark == MARK_AT_LEAST || mark == MARK_EQUAL || mark == MARK_UNEQUAL)
            comparison = at;
    }
    unsigned mark = token_mark(tokens, comparison);
    /* `-1 == f()` as well as `f() == -1` */
    uint32_t value =
        comparison > first && (token_mark(tokens, first) == '-' ||
                               token_mark(tokens, first) == MARK_NUMBER || is_null(tokens, first))
            ? first
            : comparison + 1;
    bool is_zero = comparison > first && TOKEN_IS(tokens, value, "0");
    if (mark == '<' || mark == MARK_AT_LEAST)
        return is_zero && value > first && needs == (mark == '<');
    if (comparison > first &&
        ((token_mark(tokens, value) == '-' && TOKEN_IS(tokens, value + 1, "1")) ||
         TOKEN_IS_AMONG(tokens, value, " MAP_FAILED SIG_ERR SEM_FAILED ")))
        return needs == (mark == MARK_EQUAL);
    if (comparison > first && !is_zero && !is_null(tokens, value))
        return false;
    bool needs_zero = needs == (mark == MARK_EQUAL || mark == '!');
    if (token_is_in_list(call_tokens, call, null_on_failure))
        return needs_zero;
    Str name = token_text(call_tokens, call);
    return !needs_zero &&
           (token_is_in_list(call_tokens, call, zero_on_success) ||
            (str_starts_with(name, STR("pthread_")) && !str_contains(name, STR("equal")) &&
             !str_contains(name, STR("getspecific"))));
}
