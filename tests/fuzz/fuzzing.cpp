#include "fuzzing.hpp"

#include <cmath>
#include <cstdlib>

#include "spikestudy/common/files.hpp"
#include "spikestudy/readers/inspect.hpp"

namespace spikestudy::fuzz {

std::filesystem::path write_temporary_file(const std::string& name, std::string_view bytes) {
  static const auto directory = std::filesystem::temp_directory_path();
  write_file(directory / name, bytes);
  return directory / name;
}

void run_all_readers(const std::filesystem::path& file, const ReadOptions& options) {
  DiagnosticList().catch_errors("", [&] {
    const auto inspection = inspect_recording(file, options);
    for (const auto& event : inspection.layout.annotations) {
      if (!std::isfinite(event.onset_s) || !std::isfinite(event.duration_s)) std::abort();
    }
    if (inspection.layout.channels.empty()) return;
    const std::size_t last_index = inspection.layout.channels.size() - 1;
    const auto signal = RecordingReader(file, options)
                            .read({&last_index, 1}, inspection.layout.channels[last_index].time_point_count / 2);
    for (const double value : signal.get_channel(0)) {
      if (!std::isfinite(value)) std::abort();
    }
  });
}

}  // namespace spikestudy::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* corpus_directory = std::getenv("FUZZ_SEEDS");
  if (corpus_directory == nullptr) return 0;
  std::size_t seed_count = 0;
  for (const auto& seed : spikestudy::fuzz::make_seed_inputs()) {
    spikestudy::write_file(std::filesystem::path(corpus_directory) / ("seed-" + std::to_string(++seed_count)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t byte_count) {
  spikestudy::fuzz::test_input({bytes, byte_count});
  return 0;
}
