/* Whole files and folder trees. */
#ifndef COVLAP_BASE_FILE_H
#define COVLAP_BASE_FILE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/parallel.h"

/* Both follow links. */
bool is_regular_file(const char *path);
bool is_folder(const char *path);
/* The same for every name of one file or folder, hard links too; 0 if there is none. */
uint64_t file_identity(const char *path);
/* 0 if there is no such file. */
uint64_t file_size(const char *path);
/* That and its identity, by one system call. */
uint64_t file_size_and_identity(const char *path, uint64_t *identity);

/* In nanoseconds since 1970; 0 if there is no such file. */
uint64_t file_modified(const char *path);

/* Absolute, and without links; NULL if there is no such file, or no path. */
const char *file_real_path(Arena *arena, const char *path);

/* Replaces the buffer's contents with a regular file's bytes. Anything else, such as a FIFO, fails
 * without blocking, and so does a file over `limit` bytes. */
bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);

/* Waits for a lock on a folder, and gives the descriptor that holds it, or -1 with errno set. Some
 * network file systems have no locks; a lone run works there all the same. */
int folder_lock(const char *path);

/* Like mkdir -p. */
bool folder_make(const char *path, Error *error);

typedef struct {
    /* Optional: gets each entry that is not a folder. */
    void (*file)(void *context, Str path);
    /* Optional: gets, in its place, each that is known to be a regular file within reach. */
    void (*regular_file)(void *context, Str path);
    /* Optional: returns false to leave a folder out. */
    bool (*enter)(void *context, Str path);
    /* Optional: gets a folder below the top that cannot be read, with errno set. */
    void (*unreadable)(void *context, Str path);
    void *context;
    bool follow_links; /* to folders; each folder is still visited once */
    bool top_only;     /* it enters no folder */
    Workers workers; /* optional: they list the folders, but the calls above stay on this thread */
} FolderVisitor;

/* Visits a tree in no fixed order. Paths start with `top` and are followed by a NUL. It fails only
 * if `top` cannot be read. Version-control folders are left out. */
bool folder_walk(const char *top, const FolderVisitor *visitor, Error *error);

#endif
