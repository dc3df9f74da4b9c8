#include "base/leftovers.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"

struct Leftover {
    Leftover *next, **link;
    char *path;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Leftover *leftovers;
static sem_t alarm_bell;
static volatile sig_atomic_t caught;

static int delete_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void delete_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, delete_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void ring(int number) {
    int saved = errno;
    caught = number;
    sem_post(&alarm_bell);
    errno = saved;
}

/* A handler may not walk folders, so a thread does. Others may still be writing there. */
static void *sweep(void *unused) {
    enum { MAX_ATTEMPTS = 100 };
    while (sem_wait(&alarm_bell) != 0)
        continue;
    pthread_mutex_lock(&lock);
    for (const Leftover *leftover = leftovers; leftover; leftover = leftover->next)
        for (int i = 0; i < MAX_ATTEMPTS && access(leftover->path, F_OK) == 0; i++)
            delete_tree(leftover->path);
    signal(caught, SIG_DFL);
    raise(caught);
    return unused;
}

static void start_sweeper(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    pthread_t thread;
    if (sem_init(&alarm_bell, 0, 0) != 0 || pthread_create(&thread, NULL, sweep, NULL) != 0)
        return;
    pthread_detach(thread);
    struct sigaction before, action = {.sa_handler = ring, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

Leftover *leftover_watch(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sigset_t blocked; /* as while `covlap run` waits for signals, where a thread would only cost */
    if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigismember(&blocked, SIGTERM))
        pthread_once(&once, start_sweeper);
    Leftover *leftover = allocate(1, sizeof *leftover);
    pthread_mutex_lock(&lock);
    *leftover = (Leftover){leftovers, &leftovers, str_duplicate(str_from(path))};
    if (leftovers)
        leftovers->link = &leftover->next;
    leftovers = leftover;
    pthread_mutex_unlock(&lock);
    return leftover;
}

void leftover_forget(Leftover *leftover) {
    if (!leftover)
        return;
    while (caught) /* or the program could end in some other way first */
        pause();
    pthread_mutex_lock(&lock);
    *leftover->link = leftover->next;
    if (leftover->next)
        leftover->next->link = leftover->link;
    pthread_mutex_unlock(&lock);
    free(leftover->path);
    free(leftover);
}
