/* The bounds on input that docs/limits.md lists. Each is far above real use. */
#ifndef COVLAP_BASE_LIMITS_H
#define COVLAP_BASE_LIMITS_H

enum {
    LIMIT_LINE_BYTES = 64 << 20,       /* one line of a text input, or one JSON or XML token */
    LIMIT_NAME_BYTES = 1 << 20,        /* one symbol name */
    LIMIT_MANGLED_BYTES = 16 << 10,    /* a longer name is shown mangled */
    LIMIT_DEMANGLED_BYTES = 256 << 10, /* and so is one that expands to more */
    LIMIT_PATH_BYTES = 4096,           /* one source path */
    LIMIT_LINE_NUMBER = 2147483647,    /* so that one past any line still fits in 32 bits */
    LIMIT_NESTING = 256,               /* JSON, XML and template nesting */
    LIMIT_STACK_DEPTH = 1 << 20,       /* frames in one sampled stack */
    LIMIT_GZIP_RATIO = 400, /* inflated to compressed bytes, past LIMIT_GZIP_FREE_BYTES */
    LIMIT_GZIP_FREE_BYTES = 32 << 20,
    LIMIT_WHOLE_INPUT_BYTES = 1 << 30, /* an input that has to be held in memory at once */
    LIMIT_SOURCE_BYTES = 256 << 20,    /* one source file */
};

#endif
