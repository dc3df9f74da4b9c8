// Schedules generated blocks, the same ones on every run, to stand for use in production.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <sstream>

#include "list_scheduler.h"
#include "parser.h"

using namespace sched;

// An unrolled filter: far more values are in flight than there are registers.
static std::string arithmetic_kernel(std::minstd_rand &random) {
    const unsigned inputs = 64, products = 320, first_product = inputs + 1;
    std::ostringstream text;
    for (unsigned i = 0; i < inputs; i++)
        text << 'r' << 1 + i << " = load [r0+" << 8 * i << "]\n";
    for (unsigned i = 0; i < products; i++)
        text << 'r' << first_product + i << (i % 64 == 63 ? " = div r" : " = mul r")
             << 1 + random() % inputs << " r" << 1 + random() % inputs << '\n';
    for (unsigned i = 0; i < products - 1; i++)
        text << 'r' << first_product + products + i << " = add r" << first_product + 2 * i << " r"
             << first_product + 2 * i + 1 << '\n';
    return text.str();
}

// Updates to the fields of one large structure, with a call now and then.
static std::string pointer_code(std::minstd_rand &random) {
    std::ostringstream text;
    for (unsigned i = 0; i < 160; i++) {
        const unsigned value = 2 + i % 12;
        text << 'r' << value << " = load [r0+" << 8 * (random() % 256) << "]\n";
        text << 'r' << value << " = add r" << value << " r1\n";
        text << "store r" << value << " [r0+" << 8 * (random() % 256) << "]\n";
        if (i % 80 == 79)
            text << "call r" << value << '\n';
    }
    return text.str();
}

int main(int argc, char **argv) {
    const std::string workload = argc > 1 ? argv[1] : "";
    const long rounds = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 200;
    if ((workload != "kernels" && workload != "pointers") || rounds < 1) {
        std::fputs("usage: scheduler_bench kernels|pointers [ROUNDS]\n", stderr);
        return 2;
    }
    const auto generate = workload == "kernels" ? arithmetic_kernel : pointer_code;
    std::minstd_rand random(1);
    long cycles = 0;
    for (long round = 0; round < rounds; round++) {
        const Block block = parse_block(generate(random));
        for (int width = 1; width <= 4; width++) {
            Machine machine;
            machine.issue_width = width;
            cycles += schedule_block(block, machine).length;
        }
    }
    std::printf("%s: %ld blocks on 4 machines in %ld cycles\n", workload.c_str(), rounds, cycles);
}
