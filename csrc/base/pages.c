#define _DEFAULT_SOURCE // for madvise
#include "base/pages.h"

#ifdef __linux__
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void prefer_huge_pages(void *buffer, size_t size) {
    size_t before = -(uintptr_t)buffer % HUGE_PAGE;
    if (size >= before + HUGE_PAGE)
        (void)madvise((char *)buffer + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
#else
void prefer_huge_pages(void *buffer, size_t size) {
    (void)buffer, (void)size;
}
#endif
