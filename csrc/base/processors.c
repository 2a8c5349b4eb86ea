#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "base/processors.h"

#include "base/common.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#if defined(__linux__)
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The files are those of the kernel's cgroup-v2.rst and sched-bwc.rst.
#define CGROUPS "/sys/fs/cgroup"

// The first two numbers in a group's file. What is no number, such as "max", reads as 0.
static void read_numbers(const char *root, const char *group, const char *name, long numbers[2]) {
    char path[PATH_MAX], line[64] = "", *rest = NULL;
    FILE *file =
        snprintf(path, sizeof path, "%s%s/%s", root, group, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        (void)fclose(file);
    }
    numbers[0] = strtol(line, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

// A group is bound by the quota of each group above it too. Cuts `group` short on the way up.
static long limit_to_group(long count, char *group, bool is_version_2) {
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        long quota[2], period[2];
        if (is_version_2) {
            read_numbers(CGROUPS, group, "cpu.max", quota);
            period[0] = quota[1];
        } else {
            read_numbers(CGROUPS "/cpu", group, "cpu.cfs_quota_us", quota);
            read_numbers(CGROUPS "/cpu", group, "cpu.cfs_period_us", period);
        }
        if (quota[0] > 0 && period[0] > 0)
            count = MIN(count, (quota[0] - 1) / period[0] + 1);
    }
    return count;
}

// Each line is "id:controllers:group". Version 2 names no controllers.
static long limit_to_quota(long count) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return count;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':'), *group = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!group)
            continue;
        bool is_version_2 = group == controllers + 1;
        *controllers = *group++ = ',';
        if (is_version_2 || strstr(controllers, ",cpu,"))
            count = limit_to_group(count, group, is_version_2);
    }
    (void)fclose(file);
    return count;
}

int processor_count(void) {
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (int)limit_to_quota(is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
}
#elif defined(_WIN32)
int processor_count(void) {
    return pthread_num_processors_np();
}
#else
int processor_count(void) {
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}
#endif
