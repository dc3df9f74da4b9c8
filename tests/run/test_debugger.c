#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "run/debugger.h"
#include "support.h"

TestSuite(debugger, .init = enter_empty_folder, .fini = leave_empty_folder);

static const char program[] = "#include <pthread.h>\n"
                              "#include <stdlib.h>\n"
                              "#include <sys/wait.h>\n"
                              "#include <unistd.h>\n"
                              "static int twice(int n) { return 2 * n; }\n"
                              "static void *check(void *n) {\n"
                              "    int rc = -1, size = *(int *)n;\n"
                              "    if (size > 0 &&\n"
                              "        (rc = twice(size)) > 100)\n"
                              "        abort();\n"
                              "    for (int i = 0; i < size; i++)\n"
                              "        rc++;\n"
                              "    return 0;\n"
                              "}\n"
                              "int main(int count, char **words) {\n"
                              "    int zero = 0, one = 1, two = 2, three = 3;\n"
                              "    pthread_t thread;\n"
                              "    check(&zero), check(&one), check(&one);\n"
                              "    pthread_create(&thread, 0, check, &two);\n"
                              "    pthread_join(thread, 0);\n"
                              "    if (fork() == 0)\n"
                              "        exit(check(&three) != 0);\n"
                              "    wait(0);\n"
                              "    if (count > 1 && system(words[1]) == 0)\n"
                              "        return 9;\n"
                              "}\n";

static Watch built(const char *flags) {
    static char file[4096], command[128];
    static const char *const argv[] = {"./p", NULL};
    write_file("a b.c", program);
    snprintf(command, sizeof command, "gcc --coverage -pthread %s 'a b.c' -o p", flags);
    cr_assert_eq(system(command), 0);
    cr_assert_not_null(realpath("a b.c", file));
    return (Watch){.argv = argv,
                   .file = file,
                   .first_line = 8,
                   .last_line = 9,
                   .operand = 1,
                   .operand_count = 2,
                   .max_hits = 50,
                   .max_seconds = 200};
}

static void expect_values(Watch watch, const char *expression, const char *expected) {
    Observation seen;
    Error error;
    Buffer text = {0};
    const char *expressions[] = {expression, "twice(1)", "size = 7", "missing"};
    watch.expressions = (TextList){expressions, COUNT_OF(expressions), 0};
    cr_assert(debugger_observe(&watch, &seen, &error), "%s", error.message);
    VECTOR_EACH (const ObservedValue, value, &seen.values)
        buffer_format(&text, "%s=%s*%d ", value->expression, value->value, (int)value->times);
    buffer_format(&text, "in %s < %s:%u", seen.stack.items[0].function,
                  seen.stack.items[1].function, seen.stack.items[1].line);
    EXPECT_WRITTEN(&text, expected);
    cr_expect(seen.at_operand);
    cr_expect_eq(seen.reached_hit_limit, seen.hits == watch.max_hits);
    observation_free(&seen);
}

static void expect_refusal(Watch watch, const char *part) {
    Observation seen;
    Error error;
    cr_expect_not(debugger_observe(&watch, &seen, &error));
    EXPECT_MESSAGE(&error, part);
    observation_free(&seen);
}

Test(debugger, reads_values_after_the_operand_in_threads_and_children) {
    Watch watch = built("-g");
    write_file("test.sh", "./p ./p\n");
    watch.argv = (const char *[]){"sh", "test.sh", NULL};
    expect_values(watch, "rc", "rc=2*4 rc=4*2 rc=6*2 in check < main:18");
    cr_expect_not(is_regular_file("p-a b.gcda"));
}

Test(debugger, sees_each_turn_of_a_loop_up_to_the_limit) {
    Watch watch = built("-g");
    watch.first_line = watch.last_line = 11;
    watch.operand = 0, watch.operand_count = 1, watch.max_hits = 8;
    expect_values(watch, "i", "i=0*4 i=1*3 i=2*1 in check < main:18");
}

Test(debugger, says_what_to_do_when_nothing_is_seen) {
    Watch watch = built("-g");
    watch.first_line = watch.last_line = 10;
    expect_refusal(watch, "ended without getting there");
    watch.argv = (const char *[]){"./missing", NULL};
    expect_refusal(watch, "cannot run ./missing");
    watch.argv = (const char *[]){"sleep", "1000", NULL}, watch.max_seconds = 1;
    expect_refusal(watch, "did not get there in 1 s");
    expect_refusal(built(""), "build with -g");
    setenv("PATH", "/nowhere", true);
    expect_refusal(watch, "gdb is not installed");
}
