#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spikestudy/signal/signal.hpp"

namespace spikestudy::synthetic {

struct Stimulus {
  double onset_s;
  std::string name;
};

/// Writes `signal`, in microvolts, as continuous EDF+ with one-second data records. Its duration must be an integer
/// number of seconds. Values are clipped at +/-1000 microvolts.
void write_edf(const std::filesystem::path& path, const Signal& signal, const std::vector<std::string>& labels,
               std::size_t rate_hz, const std::vector<Stimulus>& stimuli = {});

}  // namespace spikestudy::synthetic
