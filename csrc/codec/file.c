#define _XOPEN_SOURCE 700 // for realpath
#include "codec/file.h"

#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN_FLAGS O_BINARY
#define O_NONBLOCK 0
#define realpath(path, resolved) _fullpath(resolved, path, PATH_MAX)
#define rename(from, to) (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : (errno = EACCES, -1))
#else
#define OPEN_FLAGS (O_CLOEXEC | O_NOCTTY)
#endif

#define MAX_TRANSFER (1u << 30)
#define MAX_DRAFTS 1000

static bool fail_with_errno(Memory *memory) {
    return fail(memory, "%s", strerror(errno));
}

bool resolve_path(Memory *memory, const char *path, Bytes *resolved) {
    char *full = allocate_array(memory, PATH_MAX, 1);
    if (!realpath(path, full))
        return fail_with_errno(memory);
#ifdef _WIN32
    for (char *slash = full; (slash = strchr(slash, '\\'));)
        *slash = '/';
#endif
    *resolved = (Bytes){full, strlen(full)};
    return true;
}

bool read_file(Memory *memory, const char *path, size_t limit, Bytes *contents) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_with_errno(memory);
    if (!S_ISREG(status.st_mode))
        return fail(memory, "not a regular file");
    size_t size = (size_t)status.st_size, done = 0;
    if (size > limit)
        return fail(memory, "%zu bytes is over the limit of %zu", size, limit);
    char *data = allocate_array(memory, size, 1);
    prefer_huge_pages(data, size);

    int file = open(path, O_RDONLY | O_NONBLOCK | OPEN_FLAGS);
    if (file < 0)
        return fail_with_errno(memory);
    bool ok = true;
    while (ok && done < size) {
        ssize_t count = read(file, data + done, MIN(size - done, MAX_TRANSFER));
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            ok = fail_with_errno(memory);
    }
    close(file);
    *contents = (Bytes){data, done};
    return ok;
}

static bool write_and_close(Memory *memory, int file, Bytes contents) {
    if (file < 0)
        return fail_with_errno(memory);
    bool ok = true;
    for (size_t done = 0; ok && done < contents.size;) {
        ssize_t count = write(file, contents.data + done, MIN(contents.size - done, MAX_TRANSFER));
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            ok = fail_with_errno(memory);
    }
    if (close(file) != 0 && ok)
        ok = fail_with_errno(memory);
    return ok;
}

// Creates a file in the same folder as `path`, since only there can it be renamed in one step.
static int create_draft(const char *path, char *draft, size_t draft_size) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0, file = -1;
    for (int attempt = 0; attempt < MAX_DRAFTS; attempt++) {
        (void)snprintf(draft, draft_size, "%.*s.frustum-%ld-%d", folder_length, path, (long)getpid(),
                       attempt);
        file = open(draft, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666);
        if (file >= 0 || errno != EEXIST)
            break;
    }
    return file;
}

bool write_file(Memory *memory, const char *path, Bytes contents) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_and_close(memory, open(path, O_WRONLY | OPEN_FLAGS), contents);
    if (exists && access(path, W_OK) != 0)
        return fail_with_errno(memory);
    Bytes target = {path, strlen(path)};
    if (exists && !resolve_path(memory, path, &target))
        return false;

    size_t draft_size = target.size + 64;
    char *draft = allocate_array(memory, draft_size, 1);
    int file = create_draft(target.data, draft, draft_size);
    if (file < 0)
        return fail_with_errno(memory);
    if (exists)
        (void)chmod(draft, old.st_mode & 0777); // some file systems have no permissions
    if (write_and_close(memory, file, contents) &&
        (rename(draft, target.data) == 0 || fail_with_errno(memory)))
        return true;
    unlink(draft);
    return false;
}
