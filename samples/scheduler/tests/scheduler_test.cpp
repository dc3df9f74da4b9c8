#include <cstdio>

#include "dependence_graph.h"
#include "list_scheduler.h"
#include "parser.h"

using namespace sched;

static Schedule schedule(const char *text, const Machine &machine = {}) {
    return schedule_block(parse_block(text), machine);
}

static bool parses_an_address() {
    const Block block = parse_block("\nr1 = load [r0+8]\n");
    return block.size() == 1 && block[0].result == 1 && block[0].address.offset == 8;
}

static bool names_the_line_of_an_unknown_instruction() {
    try {
        parse_block("r1 = add r0\nr2 = frobnicate r1");
    } catch (const ParseError &error) {
        return std::string(error.what()) == "line 2: unknown instruction 'frobnicate'";
    }
    return false;
}

static bool sums_latencies_along_the_critical_path() {
    const Block block = parse_block("r1 = load [r0]\n r2 = mul r1 r1\n r3 = add r2 r0");
    return DependenceGraph(block).critical_path() == 4 + 3 + 1;
}

static bool starts_the_longest_chain_first() {
    const Schedule result = schedule("r1 = add r0\n r2 = load [r0]\n r3 = mul r2 r1");
    return result.order == std::vector<int>{1, 0, 2} && result.length == 7;
}

static bool keeps_to_the_issue_width() {
    const Schedule result = schedule("r1 = add r0\n r2 = add r0\n r3 = add r0");
    return result.cycle == std::vector<int>{0, 0, 1};
}

static bool shares_the_memory_port() {
    return schedule("r1 = load [r0]\n r2 = load [r9]").cycle == std::vector<int>{0, 1};
}

static bool keeps_a_load_behind_a_store() {
    return schedule("store r1 [r0]\n r3 = load [r2]").order == std::vector<int>{0, 1};
}

static bool reads_a_register_before_it_is_overwritten() {
    return schedule("r2 = add r1\n r1 = load [r0]").order == std::vector<int>{0, 1};
}

static bool measures_register_pressure() {
    return schedule("r1 = add r0\n r2 = mul r0\n r3 = add r1 r2").peak_pressure == 2;
}

static bool refuses_a_machine_that_cannot_issue() {
    Machine machine;
    machine.issue_width = 0;
    try {
        schedule("r1 = add r0", machine);
    } catch (const std::invalid_argument &) {
        return true;
    }
    return false;
}

#define RUN(test) failures += report(#test, test())

static int report(const char *name, bool passed) {
    std::printf("%s %s\n", passed ? "ok    " : "FAILED", name);
    return !passed;
}

int main() {
    int failures = 0;
    RUN(parses_an_address);
    RUN(names_the_line_of_an_unknown_instruction);
    RUN(sums_latencies_along_the_critical_path);
    RUN(starts_the_longest_chain_first);
    RUN(keeps_to_the_issue_width);
    RUN(shares_the_memory_port);
    RUN(keeps_a_load_behind_a_store);
    RUN(reads_a_register_before_it_is_overwritten);
    RUN(measures_register_pressure);
    RUN(refuses_a_machine_that_cannot_issue);
    return failures != 0;
}
