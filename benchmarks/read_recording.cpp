// Prints the CPU time, in seconds, to read a recording's events and all of its values as doubles into memory.

#include <fmt/format.h>

#include <ctime>
#include <numeric>

#include "spikestudy/readers/reader.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto start = std::clock();
  spikestudy::RecordingReader reader(argv[1], {});
  std::vector<std::size_t> channel_indices(reader.read_layout().channels.size());
  std::iota(channel_indices.begin(), channel_indices.end(), 0);
  const auto signal = reader.read(channel_indices);
  const double cpu_time_s = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{} {}\n", cpu_time_s, signal.get_channel(channel_indices.back()).back());
}
