/* Stands in for libcuda.so.1. STAND_IN_* variables give the memory, in MiB, that it reports and that it grants. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SUCCESS = 0, OUT_OF_MEMORY = 2, NO_DEVICE = 100 };

static size_t number(const char *name) { return strtoull(getenv(name), NULL, 10); }

int cuInit(unsigned flags) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES"), *pipes = getenv("CUDA_MPS_PIPE_DIRECTORY");
  if ((visible && !*visible) || !number("STAND_IN_REPORTED")) return NO_DEVICE;
  /* As the real driver does, carry on without MPS if its pipe is not there. */
  if (pipes && chdir(pipes) == 0 && access("control", F_OK) == 0) fclose(fopen("client", "w"));
  return SUCCESS;
}

int cuMemGetInfo_v2(size_t *free, size_t *total) {
  *free = *total = number("STAND_IN_REPORTED") << 20;
  return SUCCESS;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  FILE *log = fopen("/tmp/allocations", "a");
  fprintf(log, "%zu\n", bytes >> 20);
  fclose(log);
  if (bytes >> 20 <= number("STAND_IN_GRANTED")) return SUCCESS;
  return number("STAND_IN_REFUSAL");
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = number("STAND_IN_INTEGRATED");
  return SUCCESS;
}

int cuGetErrorName(int status, const char **name) {
  *name = status == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : NULL;
  return SUCCESS;
}

int cuDeviceGet(int *device, int ordinal) { return SUCCESS; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return SUCCESS; }
int cuCtxSetCurrent(void *context) { return SUCCESS; }
int cuMemFree_v2(uint64_t address) { return SUCCESS; }
