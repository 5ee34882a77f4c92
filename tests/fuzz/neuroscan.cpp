#include "../core/readers/file_builders.hpp"
#include "fuzzing.hpp"

namespace spikestudy::fuzz {

std::vector<std::string> make_seed_inputs() {
  return {NeuroscanBuilder{.values = make_sine_waves(2, 24), .events = {{7, 3}, {0, 9, 0xE2}}}.build_bytes(),
          NeuroscanBuilder{.values = make_sine_waves(2, 24),
                           .sample_bits = 32,
                           .declared_time_point_count = 20,
                           .table_type = 3,
                           .events = {{7, 3}}}
              .build_bytes(),
          NeuroscanBuilder{.values = make_sine_waves(2, 24), .block_length = 8, .table_type = 1, .events = {{7, 3}}}
              .build_bytes()};
}

void test_input(std::string_view bytes) {
  const auto file = write_temporary_file("r.cnt", bytes);
  run_all_readers(file);
  run_all_readers(file, {.sample_bits = 32});
}

}  // namespace spikestudy::fuzz
