#include "jl_workload.h"

static volatile uint8_t turns;

static int prepare(void) {
    jl_random((uint8_t *)&turns, 1);
    return 0;
}

static int run(uint32_t iteration) {
    (void)iteration;
    for (volatile int turn = 0; turn < 20000 + 10 * turns; turn++) {
    }
    return 0;
}

const struct jl_operation jl_operations[] = {{"run", prepare, run, NULL}, {NULL}};
