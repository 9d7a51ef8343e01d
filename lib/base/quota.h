/* The CPU time that a container or a cluster's scheduler allows this process. */
#pragma once

/* The tightest quota, in CPUs, of the process's cgroup and those above it; INFINITY without one.
 * `root` is the folder that holds proc/ and sys/. */
double wm_cpu_quota(const char *root);
