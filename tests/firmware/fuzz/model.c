/* What each line must be answered with. It shares no code with the harness. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define LONGEST_LINE 95
#define MOST_LAPS    256
#define SPIN_STEPS   10000
#define CHIPS        30 /* of the two sync patterns */

static struct {
    char line[LONGEST_LINE + 1];
    size_t length;
    int spoiled, armed, ran;
    char operation[LONGEST_LINE + 1];
    uint64_t count, seed, pulses, chip_ticks;
} device;

void model_power_up(void) {
    memset(&device, 0, sizeof device);
}

static void say(struct expected *reply, const char *format, ...) {
    const size_t used = strlen(reply->text);
    va_list values;
    va_start(values, format);
    vsnprintf(reply->text + used, sizeof reply->text - used, format, values);
    va_end(values);
}

static int is(const char *word, const char *name) {
    return strcmp(word, name) == 0;
}

static int number(const char *word, uint64_t *value) {
    *value = strtoull(word, NULL, 10);
    return word[strspn(word, "0123456789")] == '\0' && *value <= UINT32_MAX;
}

static uint64_t steps_of(uint64_t runs) {
    return runs * (is(device.operation, "idle-spin") ? SPIN_STEPS : 1);
}

static void arm(char **words, struct expected *reply) {
    uint64_t warm_ups;
    device.armed = device.ran = 0;
    const int known = is(words[1], "good") || is(words[1], "bad") || is(words[1], "idle-sleep") ||
                      is(words[1], "idle-spin") || is(words[1], "idle-blank");
    if (known && number(words[2], &device.count) && device.count > 0 &&
        number(words[3], &device.seed) && number(words[4], &warm_ups)) {
        strcpy(device.operation, words[1]);
        device.armed = 1;
        reply->steps = steps_of(warm_ups);
        say(reply, "ok");
    }
}

static void result(struct expected *reply) {
    const uint64_t laps = device.count < MOST_LAPS ? device.count : MOST_LAPS;
    say(reply, "ok operation=%s count=%" PRIu64 " seed=%" PRIu64 " pulses=%" PRIu64,
        device.operation, device.count, device.seed, device.pulses);
    say(reply, " output=%s cycles=%llu", is(device.operation, "bad") ? "wrong" : "right",
        (laps + 1) * CYCLES_PER_READ);
    for (uint64_t lap = 0; lap < laps; lap++) {
        say(reply, "%s%llu", lap == 0 ? " laps=" : ",", CYCLES_PER_READ);
    }
    reply->steps = 20 * laps;
}

static void survey(char **words, struct expected *reply) {
    uint64_t count, seed, warm_ups, inputs;
    device.armed = device.ran = 0;
    const int known = is(words[1], "good") || is(words[1], "bad") || is(words[1], "idle-blank");
    if (known && number(words[2], &count) && count > 0 && number(words[3], &seed) &&
        number(words[4], &warm_ups) && number(words[5], &inputs) && inputs > 0 &&
        inputs <= MOST_LAPS) {
        int meets_zero = 0; /* the one iteration in which `bad` fails */
        for (uint64_t input = 0; input < inputs; input++) {
            const uint64_t first = (seed + input) * 2654435761ull % (1ull << 32);
            meets_zero |= first == 0 || first + count > 1ull << 32;
        }
        say(reply, "ok output=%s", is(words[1], "bad") && meets_zero ? "wrong" : "right");
        for (uint64_t lap = 0; lap < inputs; lap++) {
            say(reply, "%s%llu", lap == 0 ? " laps=" : ",", CYCLES_PER_READ);
        }
        reply->steps = inputs * (count + warm_ups + 20);
    }
}

/* Says nothing to a command that must be refused. */
static void answer(struct expected *reply) {
    char *words[LONGEST_LINE];
    size_t count = 0;
    uint64_t dip, ticks;
    for (char *word = strtok(device.line, " "); word != NULL; word = strtok(NULL, " ")) {
        words[count++] = word;
    }
    if (count == 1 && is(words[0], "ping")) {
        say(reply, "ok");
    } else if (count == 1 && is(words[0], "id")) {
        say(reply, "ok protocol=1 board=host build=0 clock_hz=2000000 clock=unverified "
                   "operations=good,bad sizes=key:32");
    } else if (count == 1 && is(words[0], "selftest")) {
        device.armed = device.ran = 0;
        say(reply, "ok sha256=abc");
    } else if (count == 5 && is(words[0], "arm")) {
        arm(words, reply);
    } else if (count == 1 && is(words[0], "go") && device.armed) {
        device.armed = 0;
        device.ran = 1;
        device.pulses++;
        reply->steps = steps_of(device.count) + CHIPS * device.chip_ticks;
        say(reply, "ok");
    } else if (count == 1 && is(words[0], "result") && device.ran) {
        result(reply);
    } else if (count == 6 && is(words[0], "survey")) {
        survey(words, reply);
    } else if (count == 2 && is(words[0], "stack")) {
        device.armed = device.ran = 0;
        say(reply, is(words[1], "good") ? "ok bytes=64 heap=16 sizes=signature:7" : "");
    } else if (count == 3 && is(words[0], "frame") && number(words[1], &dip) &&
               number(words[2], &ticks)) {
        device.chip_ticks = ticks;
        say(reply, "ok");
    }
}

int model_take(uint8_t byte, struct expected *reply) {
    if (byte != '\r' && byte != '\n') {
        if (byte < 0x20 || byte > 0x7e || device.length == LONGEST_LINE) {
            device.spoiled = 1;
        } else {
            device.line[device.length++] = (char)byte;
        }
        return 0;
    }
    if (device.length == 0 && !device.spoiled) {
        return 0;
    }
    device.line[device.length] = reply->text[0] = '\0';
    reply->steps = 0;
    if (!device.spoiled) {
        answer(reply);
    }
    if (reply->text[0] == '\0') {
        say(reply, "error ");
    }
    device.length = 0;
    device.spoiled = 0;
    return 1;
}

/* CRC-16/XMODEM a byte at a time, where the harness goes bit by bit. */
static unsigned checksum(const char *text, size_t length) {
    unsigned crc = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned top = (crc >> 8) ^ (uint8_t)text[i];
        top ^= top >> 4;
        crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
    }
    return crc;
}

const char *model_judge(const struct expected *reply, const char *line, size_t length) {
    char seal[sizeof " *0000\r\n"];
    if (length < sizeof seal) {
        return "no reply";
    }
    const size_t body = length - (sizeof seal - 1), wanted = strlen(reply->text);
    snprintf(seal, sizeof seal, " *%04x\r\n", checksum(line, body) & 0xffff);
    for (size_t i = 0; i < body; i++) {
        if (line[i] < ' ' || line[i] > '~') {
            return "not one line of text";
        }
    }
    if (memcmp(line + body, seal, sizeof seal - 1) != 0) {
        return "a wrong seal";
    }
    const int fits = is(reply->text, "error ") ? body > wanted : body == wanted;
    return fits && memcmp(line, reply->text, wanted) == 0 ? NULL : "a wrong reply";
}
