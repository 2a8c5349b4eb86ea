// A hint for the operating system.
#pragma once

#include "base/common.h"

// For a buffer that is about to be filled from end to end. If it is large, huge pages spare most of its page
// faults, and later most misses of the TLB.
void prefer_huge_pages(void *buffer, size_t size);
