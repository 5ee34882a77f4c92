#include "edf_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "spikestudy/common/files.hpp"

namespace spikestudy::synthetic {
namespace {

constexpr int physical_limit = 1000;
constexpr int digital_limit = 32767;

/// Returns the annotations of each data record: its start time and its stimuli, padded to a common even length.
std::vector<std::string> make_annotation_records(std::size_t record_count, const std::vector<Stimulus>& stimuli) {
  std::vector<std::string> annotation_lists(record_count);
  for (std::size_t record = 0; record < record_count; ++record)
    annotation_lists[record] = fmt::format("+{}\x14\x14{}", record, '\0');
  for (const auto& [onset_s, name] : stimuli) {
    annotation_lists.at(static_cast<std::size_t>(onset_s)) += fmt::format("+{:.6f}\x14{}\x14{}", onset_s, name, '\0');
  }
  const std::size_t max_length = std::ranges::max(annotation_lists, {}, &std::string::size).size();
  for (auto& list : annotation_lists) list.resize(max_length + max_length % 2);
  return annotation_lists;
}

std::string make_edf_header(const std::vector<std::string>& labels, std::size_t rate_hz, std::size_t record_count,
                            std::size_t annotation_sample_count) {
  const std::size_t signal_count = labels.size() + 1;
  auto header =
      fmt::format("{:<8}{:<80}{:<80}01.01.8500.00.00{:<8}{:<44}{:<8}{:<8}{:<4}", 0, "X X X synthetic",
                  "Startdate X X X spikestudy_synth", 256 * (signal_count + 1), "EDF+C", record_count, 1, signal_count);
  for (const auto& label : labels) header += fmt::format("{:<16}", label);
  header += "EDF Annotations ";
  const auto add_field = [&](int width, const auto& channel_value, const auto& annotation_value) {
    for (std::size_t c = 0; c < labels.size(); ++c) header += fmt::format("{:<{}}", channel_value, width);
    header += fmt::format("{:<{}}", annotation_value, width);
  };
  add_field(80, "synthetic", "");
  add_field(8, "uV", "");
  add_field(8, -physical_limit, -1);
  add_field(8, physical_limit, 1);
  add_field(8, -digital_limit, -digital_limit - 1);
  add_field(8, digital_limit, digital_limit);
  add_field(80, "", "");
  add_field(8, rate_hz, annotation_sample_count);
  add_field(32, "", "");
  return header;
}

void append_values(std::string& bytes, std::span<const double> values) {
  bytes.resize(bytes.size() + 2 * values.size());
  char* out = bytes.data() + bytes.size() - 2 * values.size();
  for (const double value : values) {
    const double scaled_value = std::clamp(value * (1.0 / physical_limit), -1.0, 1.0) * digital_limit;
    const long digital_value = std::lrint(scaled_value);
    *out++ = static_cast<char>(digital_value & 0xFF);
    *out++ = static_cast<char>(digital_value >> 8);
  }
}

}  // namespace

void write_edf(const std::filesystem::path& path, const Signal& signal, const std::vector<std::string>& labels,
               std::size_t rate_hz, const std::vector<Stimulus>& stimuli) {
  const auto annotations = make_annotation_records(signal.get_time_point_count() / rate_hz, stimuli);
  auto bytes = make_edf_header(labels, rate_hz, annotations.size(), annotations.front().size() / 2);
  bytes.reserve(bytes.size() + annotations.size() * (2 * labels.size() * rate_hz + annotations.front().size()));
  for (std::size_t record = 0; record < annotations.size(); ++record) {
    for (std::size_t c = 0; c < labels.size(); ++c)
      append_values(bytes, signal.get_channel(c).subspan(record * rate_hz, rate_hz));
    bytes += annotations[record];
  }
  write_file(path, bytes);
}

}  // namespace spikestudy::synthetic
