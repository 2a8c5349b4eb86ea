// gzip, through ISA-L.
#pragma once

#include "codec/memory.h"

#include <isa-l/igzip_lib.h>

// No deflate stream grows more than this: two bits stand for at most 258 bytes.
#define MAX_DEFLATE_RATIO 1032

// The progress through a file, member after member. It holds no resource, and no pointer between calls.
typedef struct {
    struct inflate_state inflater;
    size_t offset;
    bool has_failed;
} Gunzip;

void gunzip_begin(Gunzip *gunzip);

// Decompresses the next `*size` bytes. If the file ends first, `*size` becomes the count that it had left.
bool gunzip_more(Memory *memory, Gunzip *gunzip, Bytes file, void *to, size_t *size);

// Decompresses the whole file. It fails if that holds more than `limit` bytes, unless `prefix` asks for just
// that many.
bool gunzip_all(Memory *memory, Bytes file, size_t limit, bool prefix, Buffer *out);

// Words for a status of ISA-L's inflater.
const char *inflate_problem(int status);
