#include "spikestudy/signal/fourier.hpp"

#include <fftw3.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <new>

namespace spikestudy {
namespace {

/// The FFTW planner is not thread-safe, so creating and destroying plans is serialized.
std::mutex planner_mutex;

void destroy_plan(fftw_plan plan) {
  const std::lock_guard lock(planner_mutex);
  fftw_destroy_plan(plan);
}

template <class T>
T* allocate_fftw_array(std::size_t count) {
  void* memory = fftw_malloc(count * sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

}  // namespace

RealFft::RealFft(std::size_t size)
    : size_(size),
      values_(allocate_fftw_array<double>(size), fftw_free),
      bins_(allocate_fftw_array<std::complex<double>>(size / 2 + 1), fftw_free),
      forward_plan_(nullptr, destroy_plan),
      inverse_plan_(nullptr, destroy_plan) {
  const fftw_iodim64 shape{static_cast<std::ptrdiff_t>(size), 1, 1};
  auto* spectrum = reinterpret_cast<fftw_complex*>(bins_.get());
  const std::lock_guard lock(planner_mutex);
  forward_plan_.reset(fftw_plan_guru64_dft_r2c(1, &shape, 0, nullptr, values_.get(), spectrum, FFTW_ESTIMATE));
  inverse_plan_.reset(fftw_plan_guru64_dft_c2r(1, &shape, 0, nullptr, spectrum, values_.get(), FFTW_ESTIMATE));
}

RealFft& RealFft::get_cached(std::size_t size) {
  constexpr std::size_t cache_capacity = 3;
  thread_local std::list<RealFft> cache;
  if (const auto match = std::ranges::find(cache, size, &RealFft::size_); match != cache.end()) return *match;
  if (cache.size() == cache_capacity) cache.pop_front();
  return cache.emplace_back(size);
}

void RealFft::run_forward() { fftw_execute(forward_plan_.get()); }

void RealFft::run_inverse() { fftw_execute(inverse_plan_.get()); }

}  // namespace spikestudy
