#include <malloc.h>

#include "spikestudy/scheduler/worker.hpp"
#include "spikestudy/workers/runner.hpp"

int main() {
  // Each job frees tens of megabytes that the next one allocates again. Retaining them avoids remapping and zeroing
  // pages.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  return spikestudy::serve_jobs(spikestudy::make_runner);
}
