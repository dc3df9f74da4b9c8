/* The `brstacksym` field of perf script: a sample's taken branches on one line, newest first.
 *
 *     mix+0x99(/bin/app)/mix+0x40(/bin/app)/P/-/-/28/
 * fib+0x16(/bin/app)/mix+0x0(/bin/app)/P/-/-/12/
 *
 * Each is from, to, three flags, the cycles since the branch before, and perhaps more. Without a
 * call chain the list follows the sample's own frame, with no space between them. With one, it
 * takes the place of the empty line after the frames. */
#ifndef COVLAP_READ_BRANCH_STACK_H
#define COVLAP_READ_BRANCH_STACK_H

#include "model/block_cycles.h"

/* What perf script must print for that. */
#define BRANCH_STACK_FIELDS "comm,tid,time,period,event,ip,sym,symoff,dso,brstacksym"

/* Whether the line ends in a branch. Any line that ends in ')' or ':' is refused at once. */
bool branch_stack_ends_line(Str line);

/* `text` is what follows the event on a line that ends in a branch. Shortens it to the sample's own
 * frame and gives the branches; false, changing nothing, if it starts with no such frame. */
bool branch_stack_cut(Str *text, Str *branches);

/* Adds the blocks that the branches delimit. False if the text is not a list of branches. */
bool branch_stack_read(Str branches, NamePool *names, BlockCycles *blocks);

#endif
