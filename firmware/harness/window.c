#include "window.h"

#include <string.h>

#include "jl_hal.h"

static int sleep_once(uint32_t iteration) {
    (void)iteration;
    jl_hal_sleep_tick();
    return 0;
}

static int spin_once(uint32_t iteration) {
    (void)iteration;
    for (uint32_t turn = 0; turn < 10000; turn++) {
        __asm__ volatile("");
    }
    return 0;
}

/* The blank: what a window costs when its operation does nothing. */
static int do_nothing(uint32_t iteration) {
    (void)iteration;
    return 0;
}

static const struct jl_operation idle_operations[] = {
    {"idle-blank", NULL, do_nothing, NULL},
    {"idle-sleep", NULL, sleep_once, NULL},
    {"idle-spin", NULL, spin_once, NULL},
    {NULL, NULL, NULL, NULL},
};

static const struct jl_operation *find_in(const struct jl_operation *table, const char *name) {
    for (; table->name != NULL; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}

const struct jl_operation *jl_find_operation(const char *name) {
    const struct jl_operation *found = find_in(jl_operations, name);
    return found != NULL ? found : find_in(idle_operations, name);
}

void jl_window_prepare(struct jl_window *window, uint32_t warm_ups) {
    const struct jl_operation *operation = window->operation;
    jl_random_for_window(window->seed);
    window->failed = operation->prepare != NULL && operation->prepare() != 0;
    jl_hal_counter_start(operation->run == sleep_once);
    for (uint32_t i = 0; i < warm_ups; i++) {
        window->failed |= operation->run(~i) != 0; /* inputs that the window will not meet again */
    }
    jl_hal_counter_stop();
    /* The window's inputs depend on its seed alone, not on the length of the warm-up. */
    jl_random_for_window(~window->seed);
}

/* Barker's code of length 13 between two chips of rest; 1 is spinning and 0 is sleep. */
static const char PATTERN[] = "011111001101010";

static void play_pattern(uint32_t chip_ticks) {
    if (chip_ticks == 0) {
        return;
    }
    jl_hal_counter_start(1);
    for (const char *chip = PATTERN; *chip != '\0'; chip++) {
        for (uint32_t tick = 0; tick < chip_ticks; tick++) {
            (*chip == '1' ? jl_hal_spin_tick : jl_hal_sleep_tick)();
        }
    }
    jl_hal_counter_stop();
}

/* Each level lasts over a microsecond, as a turn takes over a cycle. */
static void dip_marker(void) {
    const uint32_t turns = jl_hal_clock().hz / 1000000;
    for (int level = 1; level >= 0; level--) {
        (level ? jl_hal_marker_high : jl_hal_marker_low)();
        for (uint32_t turn = 0; turn < turns; turn++) {
            __asm__ volatile("");
        }
    }
}

void jl_window_run(struct jl_window *window) {
    int (*const run)(uint32_t) = window->operation->run;
    const uint32_t count = window->count;
    const uint32_t laps = count < JL_MAX_LAPS ? count : JL_MAX_LAPS;
    uint64_t *const stamps = window->stamps;
    int status = 0;

    play_pattern(window->chip_ticks);
    jl_hal_counter_start(run == sleep_once);
    if (window->dip) {
        dip_marker();
    }
    jl_hal_marker_high();
    stamps[0] = jl_hal_cycles();
    for (uint32_t i = 0; i < laps; i++) {
        status |= run(i);
        stamps[i + 1] = jl_hal_cycles();
    }
    for (uint32_t i = laps; i < count; i++) {
        status |= run(i);
    }
    const uint64_t end = jl_hal_cycles();
    jl_hal_marker_low();
    jl_hal_counter_stop();
    play_pattern(window->chip_ticks);

    window->laps = laps;
    window->cycles = end - stamps[0];
    window->failed |= status != 0;
}

void jl_window_check(struct jl_window *window) {
    window->failed |= window->operation->check != NULL && window->operation->check() != 0;
}

void jl_window_survey(struct jl_window *window, uint32_t inputs, uint32_t warm_ups) {
    int (*const run)(uint32_t) = window->operation->run;
    const uint32_t first_seed = window->seed, count = window->count;
    int status = 0;
    window->stamps[0] = 0;
    for (uint32_t input = 0; input < inputs; input++) {
        window->seed = first_seed + input;
        jl_window_prepare(window, warm_ups);
        status |= window->failed;
        /* A cost may depend on the iteration's number, so each input starts at another. An odd
         * factor meets every remainder by a power of two equally often. */
        const uint32_t first = window->seed * 2654435761u;
        jl_hal_counter_start(0);
        const uint64_t start = jl_hal_cycles();
        for (uint32_t i = first; i != first + count; i++) {
            status |= run(i);
        }
        window->stamps[input + 1] = window->stamps[input] + (jl_hal_cycles() - start);
        jl_hal_counter_stop();
    }
    window->laps = inputs;
    window->failed = status != 0;
    jl_window_check(window);
}
