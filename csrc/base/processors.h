#pragma once

// How many processors this process can keep busy: those that it may run on, or fewer under a container's
// quota.
int processor_count(void);
