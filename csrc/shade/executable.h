// Memory for machine code. It is writable or executable, and never both.
#pragma once

#include "base/common.h"

typedef struct {
    uint8_t *start; // NULL if it is empty
    size_t size;
} Executable;

// Writable, or empty if the system refuses.
Executable executable_new(size_t size);

// Makes it executable, or frees it if the system refuses.
void executable_seal(Executable *memory);

// Leaves it empty.
void executable_free(Executable *memory);
