/* Preloaded, this makes a process believe that the host has 100 cores. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { CORES = 100 };

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set) {
  CPU_ZERO_S(size, set);
  for (int core = 0; core < CORES; core++) CPU_SET_S(core, size, set);
  return 0;
}

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *set) { return sched_getaffinity(0, size, set); }

int get_nprocs(void) { return CORES; }

long sysconf(int name) {
  if (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF) return CORES;
  return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}
