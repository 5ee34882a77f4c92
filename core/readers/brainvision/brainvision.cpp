// BrainVision: a header (.vhdr), markers (.vmrk) and data (.eeg or .dat). Follows Brain Products' specifications of the
// Core Data Format 1.0 and of Analyzer's generic export.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brainvision_ini.hpp"
#include "channels/units.hpp"
#include "events/marks.hpp"
#include "events/triggers.hpp"
#include "io/binary_reader.hpp"
#include "io/companion_file.hpp"
#include "io/limits.hpp"
#include "recording_file.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/line_location.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

constexpr std::string_view common_section = "Common Infos";

/// Returns the numbers on each line of an ASCII data file, omitting the SkipLines and SkipColumns of `header`.
std::vector<std::vector<double>> read_ascii_values(const std::filesystem::path& file, const BrainVisionIni& header) {
  const std::size_t skipped_line_count = header.parse_count("ASCII Infos", "SkipLines");
  const std::size_t skipped_column_count = header.parse_count("ASCII Infos", "SkipColumns");
  const auto content = read_text_file(file);
  std::string_view text = content;
  std::vector<std::vector<double>> lines;
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    auto line = trim_whitespace(consume_token(text, '\n'));
    if (line_number <= skipped_line_count || line.empty()) continue;
    auto& values = lines.emplace_back();
    for (std::size_t column = 0; !line.empty(); ++column) {
      const auto token = line.substr(0, line.find_first_of(" \t"));
      if (column >= skipped_column_count) values.push_back(parse_number(token).value_or(missing_value));
      line = trim_whitespace(line.substr(token.size()));
    }
    if (values.size() != lines.front().size()) {
      throw InputError(format_line_location(file, line_number),
                       fmt::format("has {} values where the first line has {}; export the recording again",
                                   values.size(), lines.front().size()));
    }
    report_progress();
  }
  return lines;
}

class BrainVisionFile : public RecordingFile {
 public:
  BrainVisionFile(const std::filesystem::path& file, const ReadOptions& options) : file_(file), header_(file) {
    layout.format = "brainvision";
    header_.parse_choice(common_section, "DataType", {"TIMEDOMAIN"});
    is_vectorised_ = header_.parse_choice(common_section, "DataOrientation", {"MULTIPLEXED", "VECTORIZED"}) == 1;
    read_channels(options.trigger_channel);
    layout.data_file = options.data_file.empty() ? resolve_companion(header_.get_entry(common_section, "DataFile"))
                                                 : std::filesystem::path(options.data_file);
    const bool is_text = header_.parse_choice(common_section, "DataFormat", {"BINARY", "ASCII"}) == 1;
    const std::size_t time_point_count = is_text ? open_text() : open_binary();
    for (auto& channel : layout.channels) channel.time_point_count = time_point_count;
  }

  void find_annotations(const EventOptions& /*events*/) override {
    read_markers();
    read_segmentation();
  }

  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) override {
    if (binary_reader_) {
      binary_reader_->read(channel_indices, first_time_point, signal);
    } else {
      read_text(channel_indices, first_time_point, signal);
    }
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      const double gain = gains_[channel_indices[i]];
      for (double& value : signal.get_channel(i)) value *= gain;
    }
  }

 private:
  void read_markers() {
    const auto* marker_file_entry = header_.find_entry(common_section, "MarkerFile");
    if (marker_file_entry == nullptr) return;
    layout.marker_file = resolve_companion(*marker_file_entry);
    const BrainVisionIni markers(layout.marker_file);
    const double rate_hz = layout.channels.front().rate_hz;
    for (const auto* entry : markers.list_entries("Marker Infos")) {
      const auto fields = entry->split_fields(4);  // Type, description, 1-based position, and length.
      const double onset_s = (static_cast<double>(markers.parse_count(*entry, fields[2])) - 1) / rate_hz;
      const auto time_point_count = fields[3].empty() ? 0 : markers.parse_count(*entry, fields[3]);
      if (to_lowercase(fields[0]) == "new segment" && onset_s <= 0) continue;
      layout.annotations.push_back(
          {onset_s, static_cast<double>(time_point_count) / rate_hz, markers.decode_text(fields[0] + "/" + fields[1])});
    }
  }

  /// Analyzer exports concatenated epochs of equal length, with a "Time 0" marker at the event of each epoch.
  void read_segmentation() {
    const auto* type = header_.find_entry(common_section, "SegmentationType");
    if (type != nullptr && to_lowercase(type->value) == "notsegmented") return;
    const std::size_t epoch_length = header_.parse_count(common_section, "SegmentDataPoints");
    const auto& channel = layout.channels.front();
    if (epoch_length == 0 || epoch_length >= channel.time_point_count) return;
    const auto is_time_zero = [](const Annotation& event) { return to_lowercase(event.text).starts_with("time 0/"); };
    const auto time_zero = std::ranges::find_if(layout.annotations, is_time_zero);
    const std::size_t offset =
        time_zero == layout.annotations.end() ? 0 : channel.to_time_point(time_zero->onset_s) % epoch_length;
    set_epochs(layout, {channel.time_point_count / epoch_length, epoch_length,
                        offset == 0 ? 0 : -static_cast<double>(offset) / channel.rate_hz});
  }

  void read_text(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) const {
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      for (std::size_t t = 0; t < signal.get_time_point_count(); ++t) {
        signal.get_channel(i)[t] = is_vectorised_ ? ascii_values_[channel_indices[i]][first_time_point + t]
                                                  : ascii_values_[first_time_point + t][channel_indices[i]];
      }
    }
  }

  /// Returns the path of the file that `entry` references. The placeholder $b expands to the stem of the header file.
  std::filesystem::path resolve_companion(const BrainVisionIni::Entry& entry) const {
    auto name = header_.decode_text(entry.value);
    if (name.starts_with("$b")) name.replace(0, 2, file_.stem().string());
    return find_companion_file(file_, name);
  }

  double read_rate_hz() const {
    const auto& entry = header_.get_entry(common_section, "SamplingInterval");
    const double interval_us = parse_number(entry.value).value_or(0);
    if (interval_us < 0.1 || interval_us > 1e9)
      header_.throw_entry_error(entry, "is not a valid sampling interval in microseconds");
    // The interval of a rate such as 300 Hz is a repeating decimal, which the header stores rounded.
    const double rate_hz = 1e6 / interval_us;
    return std::abs(rate_hz - std::round(rate_hz)) < 2e-6 * rate_hz ? std::round(rate_hz) : rate_hz;
  }

  void read_channels(const std::string& trigger_channel) {
    const double rate_hz = read_rate_hz();
    const auto& count_entry = header_.get_entry(common_section, "NumberOfChannels");
    const std::size_t channel_count = header_.parse_count(count_entry, count_entry.value);
    check_channel_count(channel_count);
    if (const auto listed_count = header_.list_entries("Channel Infos").size();
        listed_count != channel_count || channel_count == 0) {
      header_.throw_entry_error(
          count_entry, fmt::format("declares {} channels, but [Channel Infos] lists {}; export the recording again",
                                   channel_count, listed_count));
    }
    for (std::size_t c = 1; c <= channel_count; ++c) {
      const auto& entry = header_.get_entry("Channel Infos", fmt::format("Ch{}", c));
      const auto fields = entry.split_fields(4);  // Name, reference, resolution and unit.
      const double resolution = fields[2].empty() ? 1 : parse_number(fields[2]).value_or(0);
      if (resolution == 0 || std::abs(resolution) > 1e30) {
        header_.throw_entry_error(entry, fmt::format("\"{}\" is not a valid resolution; export the recording again",
                                                     header_.decode_text(fields[2])));
      }
      const auto factor = fields[3].empty() ? 1 : get_microvolts_per_unit(fields[3]);
      const auto label = header_.decode_text(fields[0]);
      // Trigger codes are not converted, regardless of their unit in the header.
      const bool is_voltage = factor && (*factor == 1 || !is_trigger_channel(label, trigger_channel));
      gains_.push_back(resolution * (is_voltage ? *factor : 1));
      layout.channels.push_back({label, is_voltage ? "uV" : header_.decode_text(fields[3]), rate_hz});
    }
  }

  // open_binary() and open_text() return the number of time points.

  std::size_t open_binary() {
    header_.get_entry("Binary Infos", "BinaryFormat");  // Throws if absent: there is no default.
    const auto type =
        header_.parse_choice("Binary Infos", "BinaryFormat", {"INT_16", "UINT_16", "INT_32", "IEEE_FLOAT_32"});
    BinaryLayout binary_layout{.type = static_cast<BinaryLayout::Type>(type), .channel_count = gains_.size()};
    has_integer_values = binary_layout.type != BinaryLayout::Type::float32;
    // The format applies this key to integers only.
    binary_layout.is_big_endian =
        header_.parse_choice("Binary Infos", "UseBigEndianOrder", {"NO", "YES"}) == 1 && has_integer_values;
    for (const auto* key : {"DataOffset", "SegmentHeaderSize", "TrailerSize", "ChannelOffset"}) {
      header_.parse_choice("Binary Infos", key, {"0"});
    }
    open_file(layout.data_file);
    const std::size_t file_bytes = std::filesystem::file_size(layout.data_file);
    if (file_bytes % binary_layout.get_frame_bytes() != 0) {
      throw_data_file_error(fmt::format("{} bytes, which is not a whole number of time points of {} channels",
                                        file_bytes, binary_layout.channel_count));
    }
    const std::size_t time_point_count = validate_time_point_count(file_bytes / binary_layout.get_frame_bytes());
    if (is_vectorised_) binary_layout.block_length = time_point_count;
    binary_reader_.emplace(layout.data_file, binary_layout);
    return time_point_count;
  }

  std::size_t open_text() {
    ascii_values_ = read_ascii_values(layout.data_file, header_);
    const std::size_t column_count = ascii_values_.empty() ? 0 : ascii_values_.front().size();
    if (const auto channel_count = is_vectorised_ ? ascii_values_.size() : column_count;
        channel_count != gains_.size()) {
      throw_data_file_error(fmt::format("{} channels where the header has {}", channel_count, gains_.size()));
    }
    return validate_time_point_count(is_vectorised_ ? column_count : ascii_values_.size());
  }

  std::size_t validate_time_point_count(std::size_t actual_count) const {
    if (actual_count == 0) throw_data_file_error("no values");
    const std::size_t declared_count = header_.parse_count(common_section, "DataPoints");
    if (declared_count > 0 && declared_count != actual_count)
      throw_data_file_error(fmt::format("{} time points where the header has {}", actual_count, declared_count));
    return actual_count;
  }

  [[noreturn]] void throw_data_file_error(const std::string& contents) const {
    throw InputError(
        layout.data_file.string(),
        fmt::format("is truncated or belongs to another header: it contains {}; copy or export it again", contents));
  }

  std::filesystem::path file_;
  BrainVisionIni header_;
  bool is_vectorised_ = false;
  std::vector<double> gains_;
  std::optional<BinaryReader> binary_reader_;
  std::vector<std::vector<double>> ascii_values_;  ///< One vector per line of an ASCII data file.
};

}  // namespace

const FileFormat brainvision_format{
    .info = {"brainvision", "BrainVision", "BrainVision headers with their data and marker files"},
    .extensions = {".vhdr"},
    .open = open_recording_file<BrainVisionFile>,
    .is_always_eeg = true};

}  // namespace spikestudy
