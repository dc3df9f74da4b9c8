/* One invocation: its options, and the state that its steps share. */
#ifndef COVLAP_CLI_RUN_H
#define COVLAP_CLI_RUN_H

#include <time.h>

#include "analyze/totals.h"
#include "base/name.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "cli/options/arguments.h"
#include "emit/table_format.h"
#include "model/source.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,       /* bad input or a failed write; Run.error says why */
    STATUS_USAGE = 2,        /* Run.error says why */
    STATUS_GATE = 3,         /* from run_end, after run_fail_gate */
    STATUS_TESTS_FAILED = 4, /* from `test`, which has written its report all the same */
} Status;

typedef struct {
    const Arguments *arguments;
    NamePool *names;
    Notices *notices;
    Workers workers;
    const Name *root; /* absolute and normalised */
    time_t date;      /* now, or SOURCE_DATE_EPOCH */
    struct SourceFinder *finder;
    SourceProvider sources;
    Buffer failed_gates; /* a line for each */
    Error error;
} Run;

/* Always follow it with run_end, which prints the notices, the error and the failed gates, frees
 * the run and gives the exit status. */
Status run_begin(Run *run, const Arguments *arguments);
Status run_end(Run *run, Status status);

/* `return run_usage(run, "--cycles-hist needs -c cycles");` */
PRINTF_LIKE(2) Status run_usage(Run *run, const char *format, ...);
/* Makes the exit status 3 and says why. The command goes on, and writes its output. */
PRINTF_LIKE(2) void run_fail_gate(Run *run, const char *format, ...);
/* False under --strict if there has been a notice. Loading and printing ask by themselves. */
bool run_check_strict(Run *run);

/* With instances folded if --fold-instances says so. */
Totals run_totals(const Run *run, const Coverage *coverage);

/* From --format, --top and --color. */
TableStyle run_table_style(const Run *run, size_t default_top);
/* Writes the command's result to -o, or to standard output. */
bool run_print(Run *run, Str bytes);
bool run_print_tables(Run *run, const Table *tables, size_t count, TableStyle style);

typedef VECTOR(Table) Tables;
void tables_free(Tables *tables);

#endif
