#include "run/build/test_names.h"

#include "base/number.h"
#include "run/build/steps.h"

/* A runner may add arguments, and one test's variables may be among another's. */
static int most_specific_first(const void *left, const void *right) {
    const NamedTest *a = left, *b = right;
    if (a->command.size != b->command.size)
        return ORDER_OF(b->command.size, a->command.size);
    if (a->environment.size != b->environment.size)
        return ORDER_OF(b->environment.size, a->environment.size);
    return str_compare(str_from(a->name), str_from(b->name));
}

/* A variable may be a list, to which the runner only adds. */
static void add_conditions(Build *build, Buffer *script, const NamedTest *test) {
    for (Str setting, name, value, rest = test->environment; str_next_field(&rest, '\0', &setting);)
        if (str_cut(setting, '=', &name, &value) && text_matches(name, "^[A-Za-z_]\\w*$"))
            buffer_format(script, "has \"$%.*s\" %s && ", (int)name.size, name.data,
                          shell_quoted(build, value.data));
    if (test->folder)
        buffer_format(script, "test . -ef %s && ", shell_quoted(build, test->folder));
}

const char *test_names_write_wrapper(Build *build) {
    Buffer script = {0}, command = {0};
    buffer_format(&script,
                  "#!/bin/sh\n"
                  "has() { case :$1: in *:\"$2\":*) ;; *) false ;; esac; }\n"
                  "named() { exec %s --name \"$@\"; }\n",
                  build->wrapper);
    VECTOR_SORT(&build->named_tests, most_specific_first);
    VECTOR_EACH (const NamedTest, test, &build->named_tests) {
        command.size = 0;
        for (Str word, rest = test->command; str_next_field(&rest, '\0', &word);)
            buffer_format(&command, "%s ", word.data);
        buffer_format(&script, "case \"$* \" in %s*) ", shell_quoted(build, buffer_text(&command)));
        add_conditions(build, &script, test);
        buffer_add_text(&script, test->speaks_tap ? "export COVLAP_PROTOCOL=tap && " : "");
        if (test->name == NULL)
            buffer_add_text(&script, "exec \"$@\" ;; esac\n");
        else
            buffer_format(&script, "named %s -- \"$@\" ;; esac\n", shell_quoted(build, test->name));
    }
    buffer_format(&script, "exec %s -- \"$@\"\n", build->wrapper);
    const char *path = own_path(build, "wrap-test");
    bool ok = build_write(build, path, buffer_text(&script));
    buffer_free(&script);
    buffer_free(&command);
    return ok ? path : NULL;
}
