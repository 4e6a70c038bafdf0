/* A window: so many runs of one operation, between two marker edges, with nothing else in it. */
#ifndef JL_WINDOW_H
#define JL_WINDOW_H

#include "jl_workload.h"

/* The first runs are also timed one by one, to show how their cost varies. */
#define JL_MAX_LAPS 256u

struct jl_window {
    const struct jl_operation *operation;
    uint32_t count;
    uint32_t seed;
    uint32_t dip; /* make the marker fall at the start too, for a meter that sees only falls */
    uint32_t chip_ticks; /* play the sync pattern before and after, unless this is 0 */
    int failed;
    uint32_t laps;
    uint64_t stamps[JL_MAX_LAPS + 1]; /* the counter at the start, and after each lap */
    uint64_t cycles;
};

/* One of the workload's operations, or an idle one; NULL if there is none of that name. */
const struct jl_operation *jl_find_operation(const char *name);

void jl_window_prepare(struct jl_window *window, uint32_t warm_ups);
void jl_window_run(struct jl_window *window);
void jl_window_check(struct jl_window *window);

/* Times `count` runs on each of so many inputs, prepared from `seed`, `seed` + 1 and so on, with
 * the marker low. Each input gives one lap, and the last output is checked. */
void jl_window_survey(struct jl_window *window, uint32_t inputs, uint32_t warm_ups);

#endif
