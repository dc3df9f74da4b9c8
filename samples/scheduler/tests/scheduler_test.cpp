#include <cstdio>

#include "dependence_graph.h"
#include "list_scheduler.h"
#include "parser.h"
#include "worker_pool.h"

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

static bool schedules_blocks_side_by_side() {
    std::vector<int> lengths(4);
    WorkerPool pool(2);
    for (int &length : lengths)
        pool.submit([&length] { length = schedule("r1 = load [r0]\n r2 = mul r1 r1").length; });
    pool.finish();
    return lengths == std::vector<int>(4, 7);
}

#define TEST(function)                                                                             \
    { #function, function }

static const std::pair<std::string, bool (*)()> tests[] = {
    TEST(parses_an_address),
    TEST(names_the_line_of_an_unknown_instruction),
    TEST(sums_latencies_along_the_critical_path),
    TEST(starts_the_longest_chain_first),
    TEST(keeps_to_the_issue_width),
    TEST(shares_the_memory_port),
    TEST(keeps_a_load_behind_a_store),
    TEST(reads_a_register_before_it_is_overwritten),
    TEST(measures_register_pressure),
    TEST(refuses_a_machine_that_cannot_issue),
    TEST(schedules_blocks_side_by_side),
};

// Runs the test that is named, or all. With --list it only prints their names.
int main(int argc, char **argv) {
    const std::string wanted = argc > 1 ? argv[1] : "";
    int found = 0, failures = 0;
    for (const auto &[name, test] : tests) {
        if (wanted == "--list") {
            std::puts(name.c_str());
        } else if (wanted.empty() || wanted == name) {
            const bool passed = test();
            std::printf("%s %s\n", passed ? "ok    " : "FAILED", name.c_str());
            failures += !passed;
        } else {
            continue;
        }
        found++;
    }
    return found == 0 || failures != 0;
}
