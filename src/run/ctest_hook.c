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

/* The file keeps its time, so that nothing is generated or built again. */
static bool set_hook_line(const char *path, bool wanted, Error *error) {
    Buffer before = {0}, after = {0};
    struct stat status;
    bool ok = (stat(path, &status) == 0 || FAIL_ERRNO(error, "%s", path)) &&
              file_read(path, LIMIT_WHOLE_INPUT_BYTES, &before, error);
    Str rest = buffer_str(&before);
    if (ok && str_strip_prefix(&rest, STR(HOOK_LINE)) != wanted) {
        buffer_add_text(&after, wanted ? HOOK_LINE : "");
        buffer_add(&after, rest);
        ok = output_replace(path, buffer_str(&after), error);
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    }
    buffer_free(&before);
    buffer_free(&after);
    return ok;
}

bool ctest_hook_install(CTestHook *hook, Suite *suite, const char *folder, Error *error) {
    hook->path = arena_format(&suite->scratch.arena, "%s/CTestTestfile.cmake", folder).data;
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
        set_hook_line(hook->path, true, error))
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
        set_hook_line(hook->path, false, &ignored);
    close(hook->lock);
}
