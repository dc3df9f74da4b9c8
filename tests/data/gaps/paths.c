/* "@NAME" marks each line of a gap, and "?NAME" its guard. */
#include <setjmp.h>
#include <stdlib.h>

static volatile int sink;

static int nested(int x) {
    if (x > 1000) {      /* ?nested */
        sink = 1;        /* @nested */
        if (x > 2000)    /* @nested */
            sink = 2;    /* @nested */
        else
            sink = 3;    /* @nested */
        while (sink < x) /* @nested */
            sink++;      /* @nested */
    }
    return x;
}

static void otherwise(int x) {
    if (x < 1000) {      /* ?else */
        if (x < 500)
            sink = 4;
        sink = 5;
    } else {
        sink = 6;        /* @else */
    }
}

static void either(int x) {
    if (x == -1 || x == -2) { /* ?either */
        sink = 7;             /* @either */
        sink = 8;             /* @either */
    }
}

static void both(int x) {
    if (x % 2 == 0
        && x > 1000) /* ?both */
        sink = 9;    /* @both */
}

static int cleanup(int x) {
    if (x == -1)   /* ?first ?fail */
        goto fail; /* @first */
    sink = 10;
    if (x == -2)   /* ?second */
        goto fail; /* @second */
    return 0;
fail:              /* @fail */
    sink = 11;     /* @fail */
    return -1;     /* @fail */
}

static void choose(int x) {
    switch (x) {   /* ?minus1 ?minus2 */
    case -1:       /* @minus1 */
        sink = 12; /* @minus1 */
        break;     /* @minus1 */
    case 3:
        sink = 13;
        break;
    case -2:       /* @minus2 */
        sink = 12; /* @minus2 */
        break;     /* @minus2 */
    default:
        sink = 14;
    }
}

static void loop(int x) {
    for (int i = 0; i < x - 1000; i++) { /* ?loop */
        sink = i;                        /* @loop */
    }
}

static int early(int x) {
    if (x >= 0) /* ?rest */
        return 1;
    sink = 15;  /* @rest */
    return 2;   /* @rest */
}

int unused(int x) { /* @unused */
    if (x)          /* @unused */
        return 1;   /* @unused */
    return 2;       /* @unused */
}

static jmp_buf escape;

static void leave(void) {
    longjmp(escape, 1);
}

static void jump(void) {
    if (setjmp(escape) == 0) {
        leave();       /* ?jumped */
        sink = 16;     /* @jumped */
    } else if (sink < 0) { /* ?landed */
        sink = 17;     /* @landed */
    }
}

static void finish(int status) {
    if (status >= 0) /* ?back */
        exit(status);
}                    /* @back */

int main(void) {
    for (int i = 0; i < 10; i++) {
        nested(i);
        otherwise(i);
        either(i);
        both(i);
        cleanup(i);
        choose(i);
        loop(i);
        early(i);
    }
    jump();
    finish(0); /* ?exit */
    sink = 18; /* @exit */
    return 1;  /* @exit */
}
