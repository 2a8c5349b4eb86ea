// Scans words and numbers, the same under every locale. Lines end with LF, CRLF or CR.
#pragma once

#include "codec/memory.h"

#include <string.h>

// `*end` is a zero byte, so a loop over digits needs no other test.
typedef struct {
    const char *start, *at, *end;
} Text;

static inline Text text_of(Bytes bytes) {
    return (Text){bytes.data, bytes.data, bytes.data + bytes.size};
}

static inline bool is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// Control characters count as space, since some tools pad with zeros or end with Ctrl-Z.
static inline bool is_space(char c) {
    return (unsigned char)c <= ' ';
}

static inline bool at_line_end(const Text *text) {
    return is_line_end(*text->at) || text->at == text->end;
}

// Stays on the line.
static inline void skip_blanks(Text *text) {
    while (is_space(*text->at) && !at_line_end(text))
        text->at++;
}

static inline void skip_space(Text *text) {
    while (is_space(*text->at) && text->at < text->end)
        text->at++;
}

static inline void skip_to_line_end(Text *text) {
    while (!at_line_end(text))
        text->at++;
}

// Eight characters are tested at once, in one integer: a loop over each would be mispredicted at every word.
#define EACH_BYTE(value) (0x0101010101010101u * (value))

// Zeros stand for what lies past the end.
INLINE uint64_t peek_eight(const char *at, const char *end) {
    uint64_t characters = 0;
    if (end - at >= 8) {
        memcpy(&characters, at, 8);
        return characters;
    }
    for (int i = 0; i < end - at; i++)
        characters |= (uint64_t)(uint8_t)at[i] << 8 * i;
    return characters;
}

// How many bytes precede the first whose high bit is set.
INLINE int bytes_before_flag(uint64_t flags) {
    flags &= EACH_BYTE(0x80);
    return flags ? __builtin_ctzll(flags) / 8 : 8;
}

INLINE Bytes scan_word(Text *text) {
    const char *word = text->at, *at = word;
    for (int length = 8; length == 8; at += length) {
        uint64_t characters = peek_eight(at, text->end);
        length = bytes_before_flag((characters - EACH_BYTE(' ' + 1)) & ~characters);
    }
    text->at = at;
    return (Bytes){word, (size_t)(at - word)};
}

// Gives the count of the digits at `at`, up to eight, and their value (Lemire, "Number parsing at a gigabyte
// per second").
INLINE int peek_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t digits = peek_eight(at, end) ^ EACH_BYTE('0');
    int count = bytes_before_flag((digits + EACH_BYTE(0x80 - 10)) | digits);
    digits = digits << (32 - 4 * count) << (32 - 4 * count);
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    *value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
    return count;
}

// Ignores case.
INLINE bool word_is(Bytes word, const char *expected) {
    size_t size = strlen(expected);
    if (word.size != size)
        return false;
    int difference = 0;
    UNROLL for (size_t i = 0; i < size; i++) {
        difference |= (word.data[i] | 0x20) ^ (expected[i] | 0x20);
    }
    return difference == 0;
}

// Reads a decimal number that a space, '#' or '\' follows, to within a few units in the last place. Also
// takes a decimal comma, and C's and Microsoft's spellings of NaN and infinity. Moves only on success.
bool scan_any_number(Text *text, double *number);

#define HUGE_EXPONENT 100000
#define EXACT_POWERS 23
extern const double POWERS_OF_TEN[EXACT_POWERS];

// Gives `at` if what follows the "e" is no exponent.
INLINE const char *scan_exponent(const char *at, int64_t *exponent) {
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int64_t value = 0;
    for (; is_digit(*digit); digit++)
        value = MIN(value * 10 + (*digit - '0'), HUGE_EXPONENT);
    *exponent += at[1] == '-' ? -value : value;
    return digit;
}

// The same as scan_any_number, and faster for a number of up to eighteen digits before a space.
INLINE bool scan_number(Text *text, double *number) {
    static const uint32_t SCALES[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const char *first = text->at + (*text->at == '-'), *at = first;
    if (text->end - first < 32)
        return scan_any_number(text, number);
    uint64_t mantissa = (uint64_t)(*at - '0'), fraction = 0;
    at += is_digit(at[0]) && at[1] == '.' ? 1 : peek_digits(at, at + 8, &mantissa);
    int64_t whole = at - first, exponent = 0;
    if (*at == '.') {
        const char *point = at++;
        int count = peek_digits(at, at + 8, &fraction);
        mantissa = mantissa * SCALES[count] + fraction;
        for (at += count; is_digit(*at); at++)
            mantissa = mantissa * 10 + (uint64_t)(*at - '0');
        exponent = point + 1 - at;
    }
    bool fits = whole > 0 && whole - exponent <= 18;
    if ((*at | 0x20) == 'e')
        at = scan_exponent(at, &exponent);
    if (!fits || (uint64_t)-exponent >= EXACT_POWERS || !is_space(*at))
        return scan_any_number(text, number);
    *number = (double)(int64_t)mantissa / POWERS_OF_TEN[-exponent] * (double)(1 - 2 * (first - text->at));
    text->at = at;
    return true;
}

// These record a problem that starts with the current line's number.
bool fail_on_line(Memory *memory, const Text *text, const char *problem);
bool fail_expecting(Memory *memory, const Text *text, const char *expected);
