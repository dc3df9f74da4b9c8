#include "run/ctest_hook.h"

#include <errno.h>
#include <fcntl.h>
#include <md5.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"

#define SUITE "$ENV{" SUITE_VARIABLE "}"
#define HOOK_LINE "include(\"" SUITE "/covlap-hook.cmake\" OPTIONAL)\n"
#define CUSTOM_LINE "\ninclude(\"" SUITE "/covlap-custom.cmake\" OPTIONAL)\n"

/* Only quoted references keep empty arguments and semicolons as they are. A build may include the
 * list of another, so the script may be read twice. */
static const char script[] =
    "if(COMMAND _add_test)\n"
    "  return()\n"
    "endif()\n"
    "file(APPEND \"" SUITE "/" CTEST_NAMES "\" \"\")\n"
    "function(add_test)\n"
    "  file(APPEND \"" SUITE "/" CTEST_NAMES "\" \"${ARGV0}\\n\")\n"
    "  string(MD5 hidden \"${ARGV0}\")\n"
    "  if(EXISTS \"" SUITE "/hidden-${hidden}\")\n"
    "    return()\n"
    "  endif()\n"
    "  set(words [[\"${ARGV0}\"]])\n"
    "  if(DEFINED ENV{" CTEST_LAUNCHER_VARIABLE "} AND NOT ARGV1 STREQUAL \"NOT_AVAILABLE\")\n"
    "    string(APPEND words [[ \"$ENV{" CTEST_LAUNCHER_VARIABLE
    "}\" run --name \"${ARGV0}\" --]])\n"
    "  endif()\n"
    "  math(EXPR last \"${ARGC} - 1\")\n"
    "  foreach(index RANGE 1 ${last})\n"
    "    string(APPEND words \" \\\"\\${ARGV${index}}\\\"\")\n"
    "  endforeach()\n"
    "  cmake_language(EVAL CODE \"_add_test(${words})\")\n"
    "endfunction()\n";

/* CTest runs a project's own commands even if it is only asked for its tests. */
static const char custom_script[] = "if(NOT DEFINED ENV{" CTEST_LAUNCHER_VARIABLE "})\n"
                                    "  unset(CTEST_CUSTOM_PRE_TEST)\n"
                                    "  unset(CTEST_CUSTOM_POST_TEST)\n"
                                    "endif()\n";

/* The file keeps its time, so that nothing is generated or built again. */
static bool set_lines(const char *path, Str first, Str last, bool wanted, Error *error) {
    Buffer before = {0}, after = {0};
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    bool ok = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &before, error);
    Str rest = buffer_str(&before);
    if (ok && (str_strip_prefix(&rest, first) && str_strip_suffix(&rest, last)) != wanted) {
        buffer_add(&after, wanted ? first : STR(""));
        buffer_add(&after, rest);
        buffer_add(&after, wanted ? last : STR(""));
        ok = output_replace(path, buffer_str(&after), error);
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    }
    buffer_free(&before);
    buffer_free(&after);
    return ok;
}

static bool set_hook(const CTestHook *hook, bool wanted, Error *error) {
    return set_lines(hook->path, STR(HOOK_LINE), STR(""), wanted, error) &&
           set_lines(hook->custom_path, STR(""), STR(CUSTOM_LINE), wanted, error);
}

bool ctest_hook_install(CTestHook *hook, Suite *suite, const char *folder, Error *error) {
    hook->path = arena_format(&suite->scratch.arena, "%s/CTestTestfile.cmake", folder).data;
    hook->custom_path = arena_format(&suite->scratch.arena, "%s/CTestCustom.cmake", folder).data;
    if (!is_regular_file(hook->path))
        return FAIL(error,
                    "%s has no CTestTestfile.cmake; name the top of a CMake build whose project "
                    "calls enable_testing()",
                    folder);
    hook->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (hook->lock < 0)
        return FAIL_ERRNO(error, "%s", folder);
    flock(hook->lock, LOCK_SH);
    if (output_replace(scratch_path(&suite->scratch, "covlap-hook.cmake"), str_from(script),
                       error) &&
        output_replace(scratch_path(&suite->scratch, "covlap-custom.cmake"),
                       str_from(custom_script), error) &&
        set_hook(hook, true, error))
        return true;
    close(hook->lock);
    return false;
}

bool ctest_hook_hide(Suite *suite, Str name, Error *error) {
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)name.data, name.size, digest);
    return output_replace(
        arena_format(&suite->scratch.arena, "%s/hidden-%s", suite->scratch.folder, digest).data,
        STR(""), error);
}

void ctest_hook_remove(CTestHook *hook) {
    Error ignored; /* the line does no harm */
    if (flock(hook->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        set_hook(hook, false, &ignored);
    close(hook->lock);
}
