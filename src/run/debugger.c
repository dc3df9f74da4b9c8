/* A breakpoint stops where a line begins, which is too early: `(rc = f()) < 0` has not assigned
 * yet, and a loop's head is passed only once. So from there each thread advances to the conditional
 * jump that tests the operand, and the values are read at that jump. */
#include "run/debugger.h"

#include <inttypes.h>

#include "base/map.h"
#include "run/counts.h"
#include "run/gdb.h"

enum { MAX_FRAMES = 100, MAX_VALUE_BYTES = 120 };

typedef struct {
    const Watch *watch;
    Observation *seen;
    Gdb gdb;
    Map jump_by_stop;   /* a breakpoint's address and thread -> the jump's address */
    Map jump_by_thread; /* where each is advancing to */
    bool placed;        /* some program has code for the line */
    Buffer text;
} Observer;

static uint64_t number_field(Str record, const char *name) {
    uint64_t number = 0;
    Str text = gdb_field(record, name);
    if (str_starts_with(text, STR("0x")))
        return str_to_hex(text, &number) ? number : 0;
    return str_to_u64(text, &number) ? number : 0;
}

static const char *keep_unescaped(Observer *observer, Str value) {
    observer->text.size = 0;
    gdb_add_unescaped(&observer->text, value);
    return arena_copy(&observer->seen->arena, buffer_str(&observer->text)).data;
}

static const char *quoted(Observer *observer, const char *text) {
    observer->text.size = 0;
    gdb_add_quoted(&observer->text, str_from(text));
    return buffer_text(&observer->text);
}

/* Of x86, Arm and RISC-V. A jump on parity is only half of a comparison of reals. */
static bool is_conditional_jump(Str instruction) {
    static const char *const starts[] = {"j",    "b.",  "cbz", "cbnz", "tbz",
                                         "tbnz", "beq", "bne", "blt",  "bge"};
    static const char *const others[] = {"jmp", "jp ", "jnp", "jal", "jr", "j\\t"};
    bool jumps = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        jumps |= str_starts_with(instruction, str_from(starts[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        jumps &= !str_starts_with(instruction, str_from(others[i]));
    return jumps;
}

/* Without optimisation each operand has one jump, in order. Any other code gets its first jump. */
static uint64_t find_jump(Observer *observer, uint64_t thread, uint64_t stop, Str file) {
    const Watch *watch = observer->watch;
    Str listing, name, value;
    gdb_request(&observer->gdb, &listing, "-data-disassemble --thread %" PRIu64 " -a $pc -- 4",
                thread);
    uint64_t line = 0, address = 0, first = stop, own = 0;
    size_t count = 0;
    bool in_file = false;
    while (gdb_next_field(&listing, &name, &value)) {
        if (str_equal(name, STR("line")))
            str_to_u64(value, &line);
        else if (str_equal(name, STR("fullname")))
            in_file = str_equal(value, file);
        else if (str_equal(name, STR("address")))
            str_to_hex(value, &address);
        else if (str_equal(name, STR("inst")) && in_file && line >= watch->first_line &&
                 line <= watch->last_line && is_conditional_jump(value)) {
            first = count == 0 ? address : first;
            own = count++ == watch->operand ? address : own;
        }
    }
    bool certain = own != 0 && (count == watch->operand_count || watch->operand_count == 1);
    observer->seen->at_operand &= certain;
    return certain ? own : first;
}

static void note_stack(Observer *observer, uint64_t thread) {
    Observation *seen = observer->seen;
    Str frames, name, value;
    gdb_request(&observer->gdb, &frames, "-stack-list-frames --thread %" PRIu64 " 0 %d", thread,
                MAX_FRAMES - 1);
    for (uint64_t line; gdb_next_field(&frames, &name, &value);) {
        if (str_equal(name, STR("func")))
            VECTOR_PUSH(&seen->stack, (ObservedFrame){.function = keep_unescaped(observer, value)});
        else if (seen->stack.count > 0 && str_equal(name, STR("fullname")))
            VECTOR_LAST(&seen->stack).file = keep_unescaped(observer, value);
        else if (seen->stack.count > 0 && str_equal(name, STR("line")) && str_to_u64(value, &line))
            VECTOR_LAST(&seen->stack).line = (uint32_t)line;
    }
}

static void note_value(Observer *observer, const char *expression, Str printed) {
    Observation *seen = observer->seen;
    size_t colon = str_find(printed, STR(": "));
    if (colon != STR_NOT_FOUND && str_contains(str_take(printed, colon), STR("@0x")))
        printed = str_drop(printed, colon + 2);      /* a C++ reference */
    if (printed.size == 0 || printed.data[0] == '<') /* optimised out, or unreadable */
        return;
    const char *value = keep_unescaped(observer, str_take(printed, MAX_VALUE_BYTES));
    VECTOR_EACH (ObservedValue, known, &seen->values)
        if (known->expression == expression && strcmp(known->value, value) == 0) {
            known->times++;
            return;
        }
    VECTOR_PUSH(&seen->values, (ObservedValue){expression, value, 1});
}

static void note_hit(Observer *observer, uint64_t thread) {
    if (observer->seen->hits++ == 0)
        note_stack(observer, thread);
    VECTOR_EACH (const char *const, expression, &observer->watch->expressions) {
        Str answer;
        bool assigns =
            strchr(*expression, '=') || strstr(*expression, "++") || strstr(*expression, "--");
        if (!assigns && gdb_request(&observer->gdb, &answer,
                                    "-data-evaluate-expression --thread %" PRIu64 " --frame 0 %s",
                                    thread, quoted(observer, *expression)))
            note_value(observer, *expression, gdb_field(answer, "value"));
    }
}

static void handle_stop(Observer *observer, Str event) {
    const Watch *watch = observer->watch;
    uint64_t thread = number_field(event, "thread-id"), address = number_field(event, "addr");
    if (thread == 0)
        return; /* a process has ended */
    size_t jump = map_get(&observer->jump_by_thread, thread);
    uint64_t line = number_field(event, "line");
    if (str_equal(gdb_field(event, "reason"), STR("breakpoint-hit")) && line >= watch->first_line &&
        line <= watch->last_line) {
        uint64_t key = address ^ str_hash(gdb_field(event, "func")) ^ thread << 48;
        if ((jump = map_get(&observer->jump_by_stop, key)) == MAP_ABSENT) {
            jump = find_jump(observer, thread, address, gdb_field(event, "fullname"));
            map_set(&observer->jump_by_stop, key, jump);
        }
    } else if (address != jump) {
        jump = MAP_ABSENT; /* the function has returned */
    }
    map_set(&observer->jump_by_thread, thread, jump == MAP_ABSENT ? 0 : jump);
    if (address == jump)
        note_hit(observer, thread);
    Str answer;
    if (jump == MAP_ABSENT ||
        !gdb_request(&observer->gdb, &answer,
                     "-interpreter-exec --thread %" PRIu64 " console \"advance *%#zx &\"", thread,
                     jump))
        gdb_request(&observer->gdb, &answer, "-exec-continue --thread %" PRIu64, thread);
}

static bool start(Observer *observer, Error *error) {
    static const char *const settings[] = {
        "-gdb-set mi-async on",
        "-gdb-set non-stop on",
        "-gdb-set confirm off",
        "-gdb-set detach-on-fork off",
        "-gdb-set disable-randomization off",
        "-gdb-set print frame-arguments none",
        "-gdb-set print elements 48",
        "-gdb-set print max-depth 1",
        "-inferior-tty-set /dev/null",
        "-interpreter-exec console \"handle all nostop noprint pass\"",
        "-interpreter-exec console \"handle SIGINT nostop noprint pass\"",
        "-interpreter-exec console \"unset environment LINES\"",
        "-interpreter-exec console \"unset environment COLUMNS\"",
    };
    const Watch *watch = observer->watch;
    Gdb *gdb = &observer->gdb;
    Str answer = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(settings); i++)
        ok = gdb_request(gdb, &answer, "%s", settings[i]);
    ok = ok &&
         gdb_request(gdb, &answer, "-break-insert -f --source %s --line %" PRIu32,
                     quoted(observer, watch->file), watch->first_line) &&
         gdb_request(gdb, &answer, "-exec-run");
    if (ok || gdb->timed_out)
        return true;
    const char *why = keep_unescaped(observer, gdb_field(answer, "msg"));
    if (strstr(why, "During startup") || strstr(why, "ptrace"))
        return FAIL(error,
                    "gdb may not trace the test here; allow ptrace (in a container, "
                    "--cap-add=SYS_PTRACE; else sysctl kernel.yama.ptrace_scope=1), and do not run "
                    "covlap itself under a tracer");
    return FAIL(error, "gdb could not start the test: %s%s", buffer_text(&gdb->complaints), why);
}

static bool follow(Observer *observer, Error *error) {
    const Watch *watch = observer->watch;
    Observation *seen = observer->seen;
    Str event, status = {0};
    while (seen->hits < watch->max_hits && gdb_next_event(&observer->gdb, &event)) {
        if (str_starts_with(event, STR("*stopped"))) {
            handle_stop(observer, event);
        } else if (str_starts_with(event, STR("=breakpoint-modified"))) {
            observer->placed |= str_contains(event, STR("addr=\"0x"));
        } else if (str_starts_with(event, STR("=thread-group-exited,id=\"i1\""))) {
            status = gdb_field(event, "exit-code"); /* in octal */
            break;
        }
    }
    seen->reached_hit_limit = seen->hits >= watch->max_hits;
    seen->reached_time_limit = observer->gdb.timed_out;
    if (seen->hits > 0)
        return true;
    if (seen->reached_time_limit)
        return FAIL(error, "the test did not get there in %u s; name a shorter one after --",
                    watch->max_seconds);
    if (!observer->placed && (str_equal(status, STR("0177")) || str_equal(status, STR("0175"))))
        return FAIL(error, "cannot run %s; build it, or name another test after --",
                    watch->argv[0]);
    if (!observer->placed)
        return FAIL(error,
                    "no program that the test ran has debug information for %s; build with -g",
                    watch->file);
    return FAIL(error, "the test ended without getting there; name another one after --");
}

static void group_by_expression(const Watch *watch, Observation *seen) {
    size_t count = seen->values.count;
    ObservedValue *as_seen = duplicate(seen->values.items, count, sizeof *as_seen);
    seen->values.count = 0;
    VECTOR_EACH (const char *const, expression, &watch->expressions)
        for (size_t i = 0; i < count; i++)
            if (as_seen[i].expression == *expression)
                VECTOR_PUSH(&seen->values, as_seen[i]);
    free(as_seen);
}

/* gdb starts only machine code, and env starts anything. */
static TextList test_command(const Watch *watch, Arena *arena) {
    const char *shell = getenv("SHELL"); /* gdb was given another */
    TextList words = {0};
    VECTOR_APPEND(&words, ((const char *[]){"env", "-u", "SHELL", "-C"}), 4);
    VECTOR_PUSH(&words, watch->folder ? watch->folder : ".");
    if (shell != NULL)
        VECTOR_PUSH(&words, arena_format(arena, "SHELL=%s", shell).data);
    VECTOR_APPEND(&words, watch->environment.items, watch->environment.count);
    Variables variables = {0};
    counts_redirect(&variables, NULL, arena);
    VECTOR_EACH (const Variable, variable, &variables)
        VECTOR_PUSH(&words, arena_format(arena, "%s=%s", variable->name, variable->value).data);
    VECTOR_FREE(&variables);
    for (const char *const *word = watch->argv; *word != NULL; word++)
        VECTOR_PUSH(&words, *word);
    VECTOR_PUSH(&words, NULL);
    return words;
}

bool debugger_observe(const Watch *watch, Observation *seen, Error *error) {
    *seen = (Observation){.at_operand = true};
    if (program_find(&seen->arena, "gdb", getenv("PATH")) == NULL)
        return FAIL(error, "gdb is not installed; install it (Debian: apt-get install gdb)");
    Observer observer = {.watch = watch, .seen = seen};
    TextList command = test_command(watch, &seen->arena);
    bool ok = gdb_open(&observer.gdb, command.items, watch->max_seconds, error);
    if (ok) {
        ok = start(&observer, error) && follow(&observer, error);
        gdb_close(&observer.gdb);
    }
    group_by_expression(watch, seen);
    VECTOR_FREE(&command);
    map_free(&observer.jump_by_stop);
    map_free(&observer.jump_by_thread);
    buffer_free(&observer.text);
    return ok;
}

void observation_free(Observation *seen) {
    VECTOR_FREE(&seen->stack);
    VECTOR_FREE(&seen->values);
    arena_free(&seen->arena);
}
