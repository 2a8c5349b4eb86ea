#include "codec/encoding.h"

#include <string.h>

#ifdef _WIN32
#include "math/numbers.h"

#include <windows.h>
#else
#include <iconv.h>
#endif

#define NO_DIGIT 64

#ifdef _WIN32
bool utf8_from_utf16(Memory *memory, Bytes text, Buffer *out) {
    size_t count = text.size / 2;
    if (count < 2 || count > INT_MAX / 3)
        return count < 2 || fail(memory, "the text is too long for UTF-16");
    wchar_t *units = memcpy(allocate_array(memory, count, 2), text.data, 2 * count);
    if (text.data[0] == '\xFE')
        numbers_swap_bytes(units, NUMBER_U16, count);
    buffer_reserve(memory, out, 3 * count);
    out->size = (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units + 1, (int)count - 1,
                                            out->data, 3 * (int)count, NULL, NULL);
    return out->size > 0 || fail(memory, "the text is not valid UTF-16");
}
#else
bool utf8_from_utf16(Memory *memory, Bytes text, Buffer *out) {
    size_t room = text.size / 2 * 3, left = text.size;
    char *from = (char *)text.data, *to = buffer_add(memory, out, room);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return fail(memory, "this system cannot convert UTF-16");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    out->size -= room;
    return left == 0 || fail(memory, "offset %zu: the text is not valid UTF-16", text.size - left);
}
#endif

bool decode_base64(Memory *memory, Bytes text, Buffer *out) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, NO_DIGIT, sizeof values);
    for (uint8_t value = 0; value < NO_DIGIT; value++)
        values[(uint8_t)DIGITS[value]] = value;

    buffer_reserve(memory, out, text.size / 4 * 3 + 3);
    char *to = out->data + out->size;
    uint32_t bits = 0, bit_count = 0;
    size_t i = 0;
    for (const uint8_t *from = (const uint8_t *)text.data; i + 4 <= text.size; i += 4, to += 3) {
        uint32_t a = values[from[i]], b = values[from[i + 1]], c = values[from[i + 2]],
                 d = values[from[i + 3]];
        if ((a | b | c | d) >= NO_DIGIT)
            break; // the slower loop takes the rest
        memcpy(to, &(uint32_t){__builtin_bswap32(a << 26 | b << 20 | c << 14 | d << 8)}, 4);
    }
    for (; i < text.size && text.data[i] != '='; i++) {
        uint8_t character = (uint8_t)text.data[i];
        if (values[character] != NO_DIGIT) {
            bits = bits << 6 | values[character];
            bit_count += 6;
            *to = (char)(bits >> bit_count % 8);
            to += bit_count / 8;
            bit_count %= 8;
        } else if (character > ' ') {
            return fail(memory, "character %zu is not base64", i + 1);
        }
    }
    out->size = (size_t)(to - out->data);
    return true;
}
