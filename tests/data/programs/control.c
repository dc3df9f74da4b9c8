/* Control flow that is hard to count: one-line loops, switches, gotos, setjmp, fork and exit. */
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "twice.h"

int other(int);
static jmp_buf escape;
static volatile int sink;

static int one_line_loops(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) if (j & 1) sum += j; else sum--;
    while (n > 0) n -= 3;
    do sum++; while (sum < 40);
    return sum + n;
}

static int classify(int c) {
    switch (c) {
    case 0: case 1:
        sink++;
        /* fall through */
    case 2:
        return 1;
    case 7: return 7;
    case 100:
        sink = 100;
        break;
    default:
        if (c > 3 && (c < 6 || c == 9))
            break;
        return -1;
    }
    return 0;
}

static int threaded(const unsigned char *code) {
    static const void *const steps[] = {&&add, &&twice, &&never, &&stop};
    int value = 0;
    goto *steps[*code++];
add: value++; goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
never: value = -1; goto *steps[*code++];
stop: return value;
}

static int first(int x) { return x ? 1 : 2; } static int second(int x) { return x > 1 && x < 4; }

static void dive(int depth) {
    if (depth == 0)
        longjmp(escape, 1);
    dive(depth - 1);
    sink++;
}

static int included(int x) {
#include "body.inc"
    return x;
}

void never_called(int x) {
    if (x)
        abort();
}

static void finish(int code) {
    if (code >= 0)
        exit(code);
    sink = 0;
}

int main(int argc, char **argv) {
    (void)argv;
    sink = one_line_loops(6 + argc);
    for (int c = 0; c < 10; c++)
        sink += classify(c) + first(c) + second(c);
    sink += threaded((const unsigned char[]){0, 1, 0, 1, 1, 3});
    if (!setjmp(escape))
        dive(3);
    sink += included(argc) + included(5) + twice(argc) + other(argc);
    if (fork() == 0)
        finish(0);
    wait(NULL);
    finish(-1);
    finish(0);
    return 1;
}
