#include "../core/readers/file_builders.hpp"
#include "fuzzing.hpp"

namespace spikestudy::fuzz {

// An input consists of the header, marker and data files, separated by form feeds.

std::vector<std::string> make_seed_inputs() {
  const std::string markers =
      "\f[Marker Infos]\nMk1=New Segment,,3,1,0\nMk2=Stimulus,S\\1 7,2,,0\nMk3=Comment,boundary,2\n\f";
  const std::string files = "DataFile=r.eeg\nMarkerFile=$b.vmrk\n";
  return {BrainVisionBuilder{files + "Codepage=UTF-8\nDataPoints=8",
                             "[Binary Infos]\nBinaryFormat=INT_16\nUseBigEndianOrder=YES"}
                  .build_header() +
              markers + encode_channels<std::int16_t>(make_sine_waves(2, 8)),
          BrainVisionBuilder{files + "DataOrientation=VECTORIZED", "[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32"}
                  .build_header() +
              markers + encode_channels<float>(make_sine_waves(2, 8)),
          BrainVisionBuilder{files + "DataFormat=ASCII", "[ASCII Infos]\nSkipLines=1\nSkipColumns=1"}.build_header() +
              markers + "t a b\n0 1 2\n1 3,5 4\n",
          BrainVisionBuilder{files + "DataFormat=ASCII\nDataOrientation=VECTORIZED"}.build_header() + markers +
              "1 2 3\n4 5 6"};
}

void test_input(std::string_view bytes) {
  const auto consume_section = [&] {
    const auto section = bytes.substr(0, bytes.find('\f'));
    bytes.remove_prefix(std::min(section.size() + 1, bytes.size()));
    return section;
  };
  const auto header = write_temporary_file("r.vhdr", consume_section());
  write_temporary_file("r.vmrk", consume_section());
  write_temporary_file("r.eeg", bytes);
  run_all_readers(header);
}

}  // namespace spikestudy::fuzz
