/* A Cortex-M image that prints pqm4's grammar for a scheme that only counts down.
 *
 * Define one of SPEED, STACK and HASHING, and any of SIGN, STM32 (else it is for the MPS2) and
 * MISHAP, a statement that is run after the first operation. In iteration i, from 0, operation n,
 * from 1, takes 2 * ROUNDS * (n + i) instructions, of which a quarter counts as hashing. */
#include <stdint.h>

#ifndef ROUNDS
#define ROUNDS 100000
#endif
#ifndef MISHAP
#define MISHAP
#endif

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR          REGISTER(0xE000E010)
#define SYST_RVR          REGISTER(0xE000E014)
#define SYST_CVR          REGISTER(0xE000E018)
#define AIRCR             REGISTER(0xE000ED0C)
#ifdef STM32
#define UART_DATA     REGISTER(0x40004404)
#define UART_ENABLE() (REGISTER(0x4000440C) = 0x2008)
#else
#define UART_DATA     REGISTER(0x40004000)
#define UART_ENABLE() (REGISTER(0x40004010) = 651, REGISTER(0x40004008) = 1)
#endif

#ifdef SIGN
static const char *const operations[] = {"keypair", "sign", "verify"};
#else
static const char *const operations[] = {"keypair", "encaps", "decaps"};
#endif

static void put(const char *text) {
    while (*text) {
        UART_DATA = (uint32_t)*text++;
    }
}

static void put_value(const char *operation, const char *quantity, uint32_t value) {
    char digits[12];
    char *first = &digits[11];
    *first = 0;
    do {
        *--first = (char)('0' + value % 10);
    } while (value /= 10);
    put(operation);
    put(quantity);
    put(first);
    put("\n");
}

static uint32_t counted(uint32_t rounds) {
    uint32_t before = SYST_CVR;
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(rounds) : : "cc");
    return (before - SYST_CVR) & 0xFFFFFF;
}

/* Semihosting's SYS_EXIT, by which pqm4's images for the MPS2 end. */
static void leave(void) {
    __asm__ volatile("movs r0, #0x18\n ldr r1, =0x20026\n bkpt 0xAB" : : : "r0", "r1");
}

static void hard_fault(void) {
    put("HardFault_Handler\n");
    leave();
}

void reset(void) {
    UART_ENABLE();
    SYST_RVR = 0xFFFFFF;
    SYST_CVR = 0;
    SYST_CSR = 5;
    counted(1000);
    put("==========================\n");
    for (uint32_t i = 0; i < 3; i++) {
        for (uint32_t n = 1; n <= 3; n++) {
            const char *operation = operations[n - 1];
#if defined(STACK)
            put_value(operation, " stack usage:\n", 1000 * n + i);
#else
            put_value(operation, " cycles:\n", counted(ROUNDS * (n + i)));
#endif
#if defined(HASHING)
            put_value(operation, " hash cycles:\n", counted(ROUNDS * (n + i) / 4));
#endif
            MISHAP;
        }
#ifndef SIGN
        put("OK KEYS\n\n");
#endif
        put("+\n");
    }
    put("#\n");
    leave();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20008000, reset, hard_fault, hard_fault};
