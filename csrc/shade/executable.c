#define _DEFAULT_SOURCE // for MAP_ANONYMOUS
#define _DARWIN_C_SOURCE
#include "shade/executable.h"

#ifdef _WIN32
#include <windows.h>

static void *map_pages(size_t size) {
    return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}

static bool seal_pages(void *start, size_t size) {
    DWORD before = 0;
    return VirtualProtect(start, size, PAGE_EXECUTE_READ, &before);
}

static void unmap_pages(void *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}
#else
#include <sys/mman.h>

static void *map_pages(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static bool seal_pages(void *start, size_t size) {
    return mprotect(start, size, PROT_READ | PROT_EXEC) == 0;
}

static void unmap_pages(void *start, size_t size) {
    munmap(start, size);
}
#endif

Executable executable_new(size_t size) {
    return (Executable){map_pages(size), size};
}

void executable_seal(Executable *memory) {
    if (seal_pages(memory->start, memory->size))
        __builtin___clear_cache((char *)memory->start, (char *)memory->start + memory->size);
    else
        executable_free(memory);
}

void executable_free(Executable *memory) {
    if (memory->start)
        unmap_pages(memory->start, memory->size);
    *memory = (Executable){0};
}
