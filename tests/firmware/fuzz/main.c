/* Usage: fuzz SEED INPUTS. It is the harness's board and workload, and keeps each input that takes
 * a new edge of the harness, or an old one more often. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "heap.h"
#include "jl_hal.h"
#include "jl_workload.h"
#include "kat.h"

#define MAX_INPUT  400
#define MAX_CORPUS 4096
#define EDGES      4096
/* A line that takes more blocks than this hangs, unless it asks for over LONG_WORK steps. */
#define MAX_BLOCKS 200000
#define LONG_WORK  8000

struct input {
    uint8_t bytes[MAX_INPUT];
    size_t length;
};

static struct input corpus[MAX_CORPUS], input;
static size_t kept, position, written;
static char output[MAX_REPLY];
static struct expected expected;
static int owed;
static uint32_t hits[EDGES], seen[EDGES];
static uint64_t random_state, counter, blocks, replies, accepted, cut_short;
static uintptr_t last_block;
static jmp_buf finished;

static void fail(const char *problem) {
    fprintf(stderr, "%s: expected `%s`, got `%.*s` at byte %zu of\n", problem,
            owed ? expected.text : "", (int)written, output, position);
    for (size_t i = 0; i < input.length; i++) {
        fprintf(stderr, "%02x", input.bytes[i]);
    }
    fputc('\n', stderr);
    exit(1);
}

/* gcc calls this in each block of harness.c. */
void __sanitizer_cov_trace_pc(void) {
    const uintptr_t block = (uintptr_t)__builtin_return_address(0) - (uintptr_t)jl_main;
    hits[(block ^ last_block) % EDGES]++;
    last_block = block * 31;
    if (++blocks > MAX_BLOCKS) {
        if (!owed || expected.steps <= LONG_WORK) {
            fail("a hang");
        }
        cut_short++;
        longjmp(finished, 1);
    }
}

/* Whenever the harness asks for a byte, it must have said all that it owes, and no more. */
char jl_hal_read(void) {
    const char *problem = owed ? model_judge(&expected, output, written) : NULL;
    if (problem != NULL || (!owed && written > 0)) {
        fail(problem != NULL ? problem : "a reply to nothing");
    }
    replies += owed;
    accepted += owed && expected.text[0] == 'o';
    written = blocks = 0;
    if (position == input.length) {
        longjmp(finished, 1);
    }
    owed = model_take(input.bytes[position], &expected);
    return (char)input.bytes[position++];
}

void jl_hal_write(const char *text, size_t length) {
    if (length > sizeof output - written) {
        fail("an endless reply");
    }
    memcpy(output + written, text, length);
    written += length;
}

void jl_hal_init(void) {}
void jl_hal_counter_stop(void) {}
void jl_hal_sleep_tick(void) {}
void jl_hal_spin_tick(void) {}
void jl_hal_marker_high(void) {}
void jl_hal_marker_low(void) {}
void jl_hal_stack_paint(void) {}
void jl_heap_watch(void) {}

size_t jl_hal_stack_used(void) {
    return 64;
}

size_t jl_heap_peak(void) {
    return 16;
}

struct jl_clock jl_hal_clock(void) {
    return (struct jl_clock){2000000, "unverified"};
}

void jl_hal_counter_start(int ticking) {
    counter = (uint64_t)ticking;
}

uint64_t jl_hal_cycles(void) {
    return counter += CYCLES_PER_READ;
}

void jl_random_for_window(uint32_t seed) {
    (void)seed;
}

int jl_kat_run(char digest[JL_KAT_DIGEST_CHARS]) {
    strcpy(digest, "abc");
    return 0;
}

static int succeed(uint32_t iteration) {
    (void)iteration;
    return 0;
}

static int refuse(uint32_t iteration) {
    return iteration == 0;
}

static int note(void) {
    jl_note_size("signature", 7);
    return 0;
}

const struct jl_operation jl_operations[] = {
    {"good", note, succeed, note}, {"bad", NULL, refuse, NULL}, {NULL, NULL, NULL, NULL}};
const struct jl_size jl_sizes[] = {{"key", 32}, {NULL, 0}};

static size_t below(size_t bound) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX */
    return (size_t)(random_state >> 33) % bound;
}

static void insert(size_t at, const void *bytes, size_t length) {
    if (length <= MAX_INPUT - input.length) {
        memmove(input.bytes + at + length, input.bytes + at, input.length - at);
        memcpy(input.bytes + at, bytes, length);
        input.length += length;
    }
}

static void mutate(void) {
    static const char *const words[] = {
        "\n",          "\r",          " ",
        "id\n",        "ping\n",      "go\n",
        "result\n",    "selftest\n",  "stack ",
        "arm ",        "frame ",      "good",
        "bad",         "idle-sleep",  "idle-spin",
        " 1 0 0\n",    "0",           "256",
        "4294967295",  " 4294967296", "-1",
        "frame 1 2\n", "stack bad\n", "257",
        "survey ",     "idle-blank",  "survey good 1 1 0 2\n",
    };
    const size_t at = below(input.length + 1), rest = input.length - at;
    const struct input *other = &corpus[below(kept)];
    const size_t from = below(other->length + 1);
    const char *word = words[below(sizeof words / sizeof *words)];
    uint8_t run[100];
    size_t length = below(rest < 12 ? rest + 1 : 12);
    switch (below(6)) {
    case 0:
        memmove(input.bytes + at, input.bytes + at + length, rest - length);
        input.length -= length;
        break;
    case 1:
        if (rest > 0) {
            input.bytes[at] = (uint8_t)(below(2) ? below(256) : '0' + below(10));
        }
        break;
    case 2:
        insert(at, other->bytes + from, below(other->length - from + 1));
        break;
    case 3:
        memset(run, " 09x"[below(4)], sizeof run);
        insert(at, run, below(sizeof run));
        break;
    default:
        insert(at, word, strlen(word));
    }
}

/* Whether the input did something new. */
static int try_input(void) {
    memset(hits, 0, sizeof hits);
    position = written = blocks = last_block = 0;
    owed = 1;
    expected.steps = 0;
    strcpy(expected.text, "boot joulelab");
    model_power_up();
    harness_power_up();
    if (setjmp(finished) == 0) {
        jl_main();
    }
    int is_new = 0;
    for (size_t edge = 0; edge < EDGES; edge++) {
        if (hits[edge] != 0) {
            const uint32_t size = 1u << (31 - __builtin_clz(hits[edge]));
            is_new |= !(seen[edge] & size);
            seen[edge] |= size;
        }
    }
    return is_new;
}

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    random_state = strtoull(arguments[1], NULL, 10);
    static const char *const firsts[] = {
        "id\narm good 2 7 1\ngo\nresult\nstack good\n",
        "survey good 2 7 1 3\nsurvey bad 1 0 0 2\narm idle-blank 2 0 0\ngo\n",
        "ping\nid\nstack good\nframe 0 0\nping\nselftest\nping\n",
        "frame 1 2\narm idle-sleep 3 0 1\ngo\nresult\n",
        "selftest\narm bad 257 1 0\ngo\nresult\nresult\n",
        "arm idle-spin 1 4294967295 0\r\ngo\r\nresult\r\n",
    };
    for (; kept < sizeof firsts / sizeof *firsts; kept++) {
        input.length = 0;
        insert(0, firsts[kept], strlen(firsts[kept]));
        try_input();
        corpus[kept] = input;
    }
    for (long left = atol(arguments[2]); left > 0; left--) {
        input = corpus[below(kept)];
        for (size_t changes = 1 + below(4); changes > 0; changes--) {
            mutate();
        }
        if (try_input() && kept < MAX_CORPUS) {
            corpus[kept++] = input;
        }
    }
    blocks = 0; /* the sanitizer's destructors count too, and must not jump back here */
    printf("replies=%llu accepted=%llu cut_short=%llu kept=%zu\n", (unsigned long long)replies,
           (unsigned long long)accepted, (unsigned long long)cut_short, kept);
    return 0;
}
