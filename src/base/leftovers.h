/* Temporary files and folders that must not outlive the program, even if a signal ends it. Signals
 * belong to the whole process, so this list is covlap's one piece of global state. */
#ifndef COVLAP_BASE_LEFTOVERS_H
#define COVLAP_BASE_LEFTOVERS_H

typedef struct Leftover Leftover;

/* The path is copied. From now on SIGHUP, SIGINT and SIGTERM delete it first. */
Leftover *leftover_watch(const char *path);
/* Accepts NULL. */
void leftover_forget(Leftover *leftover);

/* Deletes a file, or a folder with all that it holds. Links are not followed. */
void delete_tree(const char *path);

#endif
