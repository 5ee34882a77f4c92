#include "../core/readers/file_builders.hpp"
#include "fuzzing.hpp"

namespace spikestudy::fuzz {

std::vector<std::string> make_seed_inputs() {
  return {EdfBuilder{}.build_bytes(),
          EdfBuilder{.reserved_field = "EDF+D", .annotations = {"+0.5||$+1~0.25|tone|$", "+4||$+4.5|boundary|$"}}
              .build_bytes(),
          EdfBuilder{.signals = {{}, {"Status", {0, 7, 7, 0, 1, 2}}}, .declared_record_count = "-1", .value_bytes = 3}
              .build_bytes()};
}

void test_input(std::string_view bytes) { run_all_readers(write_temporary_file("r.edf", bytes)); }

}  // namespace spikestudy::fuzz
