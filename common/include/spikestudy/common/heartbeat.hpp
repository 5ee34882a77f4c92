#pragma once

#include <functional>
#include <thread>

namespace spikestudy {

/// Starts a thread that calls `callback` every `interval_s` seconds. Destroying the thread interrupts its wait.
std::jthread start_heartbeat(double interval_s, std::function<void()> callback);

}  // namespace spikestudy
