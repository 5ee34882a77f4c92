#include "spikestudy/common/heartbeat.hpp"

#include <condition_variable>
#include <mutex>

namespace spikestudy {

std::jthread start_heartbeat(double interval_s, std::function<void()> callback) {
  const std::chrono::duration<double> interval(interval_s);
  return std::jthread([interval, callback = std::move(callback)](const std::stop_token& stop_token) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop_token, interval, [&] { return stop_token.stop_requested(); })) callback();
  });
}

}  // namespace spikestudy
