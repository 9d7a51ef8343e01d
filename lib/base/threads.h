/* How many threads OpenMP loops use. */
#pragma once

/* With 0: the CPUs that the process may use, given its affinity and its cgroup's quota. */
void wm_threads_set(int count);
