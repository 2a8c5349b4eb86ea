#include "codec/gzip.h"

#include <string.h>

#define MAX_PORTION ((size_t)1 << 30) // ISA-L counts in 32 bits
#define FIRST_PORTION ((size_t)1 << 16)

const char *inflate_problem(int status) {
    switch (status) {
    case ISAL_INCORRECT_CHECKSUM:
        return "wrong checksum";
    case ISAL_INVALID_BLOCK:
        return "invalid block";
    case ISAL_INVALID_SYMBOL:
        return "invalid code";
    case ISAL_INVALID_LOOKBACK:
        return "invalid distance";
    default:
        return "invalid header";
    }
}

static void begin_member(Gunzip *gunzip) {
    isal_inflate_init(&gunzip->inflater);
    gunzip->inflater.crc_flag = ISAL_GZIP;
}

void gunzip_begin(Gunzip *gunzip) {
    memset(gunzip, 0, sizeof *gunzip);
    begin_member(gunzip);
}

bool gunzip_more(Memory *memory, Gunzip *gunzip, Bytes file, void *to, size_t *size) {
    struct inflate_state *inflater = &gunzip->inflater;
    if (gunzip->has_failed || gunzip->offset > file.size)
        return fail(memory, "the gzip data cannot be read further");
    size_t done = 0;
    while (done < *size) {
        size_t left = file.size - gunzip->offset;
        if (inflater->block_state == ISAL_BLOCK_FINISH) {
            if (left < 2 || memcmp(file.data + gunzip->offset, "\x1f\x8b", 2) != 0)
                break; // like gzip, ignore padding
            begin_member(gunzip);
        }
        inflater->next_in = (uint8_t *)file.data + gunzip->offset;
        inflater->avail_in = (uint32_t)MIN(left, MAX_PORTION);
        inflater->next_out = (uint8_t *)to + done;
        inflater->avail_out = (uint32_t)MIN(*size - done, MAX_PORTION);
        int status = isal_inflate(inflater);
        gunzip->offset = (size_t)((char *)inflater->next_in - file.data);
        done = (size_t)(inflater->next_out - (uint8_t *)to);
        bool is_starved =
            inflater->block_state != ISAL_BLOCK_FINISH && inflater->avail_out > 0 && left <= MAX_PORTION;
        gunzip->has_failed = status != ISAL_DECOMP_OK || is_starved;
        if (status != ISAL_DECOMP_OK)
            return fail(memory, "bad gzip data at offset %zu: %s", gunzip->offset, inflate_problem(status));
        if (is_starved)
            return fail(memory, "the gzip data is cut short at offset %zu", file.size);
    }
    *size = done;
    return true;
}

bool gunzip_all(Memory *memory, Bytes file, size_t limit, bool prefix, Buffer *out) {
    Gunzip *gunzip = allocate_array(memory, 1, sizeof *gunzip);
    gunzip_begin(gunzip);
    for (size_t most = prefix ? limit : limit + 1; out->size < most;) {
        size_t wanted = MIN(MAX(out->size, FIRST_PORTION), most - out->size), size = wanted;
        buffer_reserve(memory, out, wanted);
        if (!gunzip_more(memory, gunzip, file, out->data + out->size, &size))
            return false;
        out->size += size;
        if (size < wanted)
            break;
    }
    return out->size <= limit || fail(memory, "the gzip data holds more than the limit of %zu bytes", limit);
}
