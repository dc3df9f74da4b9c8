/* What the watcher, a library that each process of a test loads, tells covlap.
 *
 * A record is its kind, the process id in decimal, a NUL, any number of absolute paths with a NUL
 * after each, and one more NUL. The paths are of programs and libraries outside the system's
 * folders. */
#ifndef COVLAP_RUN_WATCHER_LOG_H
#define COVLAP_RUN_WATCHER_LOG_H

/* The log's path. */
#define WATCH_LOG_VARIABLE "COVLAP_PROCESS_LOG"
/* The library's path in LD_PRELOAD ends so. A shared AddressSanitizer refuses to start unless the
 * first library has its name, for fear of one that replaces malloc, which this one does not. A
 * static one refuses if any mapped file has that name. So this is the name of a link. */
#define WATCHER_FILE "/covlap-watcher-before-libasan.so"

enum {
    WATCH_STARTED = 'S',  /* with what it has loaded */
    WATCH_FORKED = 'F',   /* likewise */
    WATCH_EXITED = 'E',   /* likewise, in exit() */
    WATCH_EXECUTES = 'X', /* with the program that is about to replace it */
    WATCH_UNSET = 'U',    /* with a program that it starts without the variables for counts */
};

#endif
