// EDF (Kemp et al. 1992), EDF+ (Kemp and Olivan 2003) and BioSemi's 24-bit BDF.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "edf_annotations.hpp"
#include "edf_header.hpp"
#include "events/marks.hpp"
#include "events/triggers.hpp"
#include "recording_file.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// Decodes a little-endian two's complement integer.
template <std::size_t Bytes>
std::int32_t decode_edf_integer(const unsigned char* bytes) {
  if constexpr (Bytes == 2) return static_cast<std::int16_t>(bytes[0] | bytes[1] << 8);
  return bytes[0] | bytes[1] << 8 | static_cast<std::int8_t>(bytes[2]) * 65536;
}

template <std::size_t Bytes>
void decode_edf_values(const char* stored_bytes, const EdfSignal& signal, std::span<double> values) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(stored_bytes);
  // The high byte of the Status channel contains the amplifier's state, not trigger codes.
  const std::int32_t mask = signal.kind == EdfSignal::Kind::status ? 0xFFFF : -1;
  const double gain = signal.gain;
  const double offset = signal.offset;
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = gain * (decode_edf_integer<Bytes>(bytes + i * Bytes) & mask) + offset;
}

class EdfFile : public RecordingFile {
 public:
  EdfFile(const std::filesystem::path& file, const ReadOptions& options)
      : stream_(open_file(file)),
        header_(read_edf_header(stream_, std::filesystem::file_size(file), options.trigger_channel)) {
    layout.format = header_.value_bytes == 3 ? "bdf" : "edf";
    has_integer_values = true;
    for (const auto& signal : header_.signals) {
      if (signal.kind == EdfSignal::Kind::annotations) continue;
      data_signals_.push_back(&signal);
      layout.channels.push_back({.label = signal.label,
                                 .unit = signal.unit,
                                 .rate_hz = compute_rate_hz(signal),
                                 .time_point_count = signal.values_per_record * header_.record_count,
                                 .high_pass_hz = signal.high_pass_hz,
                                 .low_pass_hz = signal.low_pass_hz});
    }
  }

  void find_annotations(const EventOptions& events) override {
    read_annotation_signals(events);
    for (const auto* channel : data_signals_) {
      if (channel->kind == EdfSignal::Kind::status) read_device_status(*channel);
    }
  }

  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) override {
    const std::size_t values_per_record = data_signals_[channel_indices.front()]->values_per_record;
    for (std::size_t read_count = 0; read_count < signal.get_time_point_count();) {
      const std::size_t value_offset = (first_time_point + read_count) % values_per_record;
      const std::size_t count = std::min(values_per_record - value_offset, signal.get_time_point_count() - read_count);
      read_from_record(channel_indices, (first_time_point + read_count) / values_per_record, value_offset, count,
                       read_count, signal);
      read_count += count;
    }
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      if (!data_signals_[channel_indices[i]]->is_scalable()) std::ranges::fill(signal.get_channel(i), missing_value);
    }
  }

  Diagnostic diagnose_value(std::size_t channel_index, std::size_t /*time_point*/, double /*value*/) const override {
    if (const auto& error = data_signals_[channel_index]->scale_error; !error.empty())
      return {"", error + "; export the file again"};
    return {"", fmt::format("channel \"{}\" has the same minimum and maximum in the header, so its values cannot be "
                            "scaled; export the file again",
                            data_signals_[channel_index]->label)};
  }

 private:
  /// A record duration such as 0.1 s is inexact in binary, so a nearly integer rate is rounded.
  double compute_rate_hz(const EdfSignal& signal) const {
    const double rate_hz = static_cast<double>(signal.values_per_record) / header_.record_duration_s;
    return std::abs(rate_hz - std::round(rate_hz)) < 1e-12 * rate_hz ? std::round(rate_hz) : rate_hz;
  }

  std::size_t get_end_offset(const EdfSignal& signal) const {
    return signal.byte_offset + signal.values_per_record * header_.value_bytes;
  }

  /// Copies `count` values of each channel, starting at value `value_offset` of the data record, into `signal` at time
  /// point `output_offset`.
  void read_from_record(std::span<const std::size_t> channel_indices, std::size_t record_index,
                        std::size_t value_offset, std::size_t count, std::size_t output_offset, Signal& signal) {
    const auto get_byte_offset = [&](std::size_t c) {
      return data_signals_[c]->byte_offset + value_offset * header_.value_bytes;
    };
    const std::size_t run_bytes = count * header_.value_bytes;
    std::size_t begin = header_.record_bytes;
    std::size_t end = 0;
    for (const auto c : channel_indices) {
      begin = std::min(begin, get_byte_offset(c));
      end = std::max(end, get_byte_offset(c) + run_bytes);
    }
    // Use one read for all channels, unless most of its bytes would be discarded.
    constexpr std::size_t read_cost_bytes = 8192;
    const bool is_single_read = end - begin <= channel_indices.size() * (run_bytes + read_cost_bytes);
    if (is_single_read) read_bytes(record_index, begin, end);
    const auto decode = header_.value_bytes == 3 ? decode_edf_values<3> : decode_edf_values<2>;
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      const std::size_t byte_offset = get_byte_offset(channel_indices[i]);
      decode(is_single_read ? &buffer_[byte_offset - begin]
                            : read_bytes(record_index, byte_offset, byte_offset + run_bytes).data(),
             *data_signals_[channel_indices[i]], signal.get_channel(i).subspan(output_offset, count));
    }
  }

  /// The returned view is valid until the next call.
  std::string_view read_bytes(std::size_t record_index, std::size_t begin, std::size_t end) {
    buffer_.resize(end - begin);
    stream_.seekg(static_cast<std::streamoff>(header_.header_bytes + record_index * header_.record_bytes + begin));
    if (!stream_.read(buffer_.data(), std::ssize(buffer_))) {
      throw InputError("", fmt::format("data record {} cannot be read", record_index + 1));
    }
    report_progress();
    return buffer_;
  }

  /// Returns half the shortest sampling period, but at least 1 ms, because many programs round times to milliseconds.
  double get_time_tolerance_s() const {
    constexpr double min_tolerance_s = 1.001e-3;
    if (layout.channels.empty()) return min_tolerance_s;
    return std::max(min_tolerance_s, 0.5 / std::ranges::max(layout.channels, {}, &RecordingChannel::rate_hz).rate_hz);
  }

  void read_annotation_signals(const EventOptions& events) {
    std::vector<Annotation> annotations;
    std::vector<std::optional<double>> starts_s(header_.record_count);
    for (std::size_t record_index = 0; record_index < header_.record_count; ++record_index) {
      for (const auto& signal : header_.signals) {
        if (signal.kind != EdfSignal::Kind::annotations) continue;
        const auto start_s = parse_edf_annotations(read_bytes(record_index, signal.byte_offset, get_end_offset(signal)),
                                                   record_index, annotations);
        if (!starts_s[record_index]) starts_s[record_index] = start_s;
      }
    }
    clock.origin_s = starts_s.front().value_or(0);
    if (!data_signals_.empty() && (header_.has_gaps || has_undeclared_gaps(starts_s))) add_gaps(starts_s);
    for (auto& annotation : annotations) {
      annotation.onset_s -= clock.origin_s;
      if (auto converted_annotation = clock.convert_annotation(annotation, requires_onset(annotation, events))) {
        layout.annotations.push_back(std::move(*converted_annotation));
      }
    }
  }

  /// Returns whether a file that is declared continuous has record times that are exact apart from a few forward jumps.
  /// Record times that are wrong throughout are a known defect of some programs, and are ignored.
  bool has_undeclared_gaps(std::span<const std::optional<double>> starts_s) const {
    const double tolerance_s = get_time_tolerance_s();
    std::size_t gap_count = 0;
    for (std::size_t record_index = 1; record_index < starts_s.size(); ++record_index) {
      if (!starts_s[record_index] || !starts_s[record_index - 1]) return false;
      const double gap_s = *starts_s[record_index] - *starts_s[record_index - 1] - header_.record_duration_s;
      if (gap_s < -tolerance_s) return false;
      gap_count += gap_s > tolerance_s ? 1 : 0;
    }
    return gap_count > 0 && 2 * gap_count < starts_s.size();
  }

  void add_gaps(std::span<const std::optional<double>> starts_s) {
    const double tolerance_s = get_time_tolerance_s();
    for (std::size_t record_index = 0; record_index < starts_s.size(); ++record_index) {
      if (!starts_s[record_index]) {
        throw InputError("", fmt::format("is discontinuous, but data record {} has no start time; export it again",
                                         record_index + 1));
      }
      const FileClock::ContinuousBlock block{*starts_s[record_index] - clock.origin_s,
                                             static_cast<double>(record_index) * header_.record_duration_s};
      const auto& previous_block = clock.get_last_block();
      const double gap_s = (block.clock_s - previous_block.clock_s) - (block.signal_s - previous_block.signal_s);
      if (gap_s < -tolerance_s && header_.has_gaps) {
        throw InputError(
            "", fmt::format("data record {} starts at {} s, before the previous record ends; export the file again",
                            record_index + 1, *starts_s[record_index]));
      }
      if (gap_s <= tolerance_s) continue;
      clock.add_block(block);
      layout.breaks_s.push_back(block.signal_s);
    }
  }

  void read_device_status(const EdfSignal& status) {
    std::vector<CodeRun> runs;
    for (std::size_t record_index = 0; record_index < header_.record_count; ++record_index) {
      const auto bytes = read_bytes(record_index, status.byte_offset, get_end_offset(status));
      for (std::size_t i = 2; i < bytes.size(); i += 3) append_code(runs, static_cast<unsigned char>(bytes[i]) << 16);
    }
    add_biosemi_marks(layout, runs, compute_rate_hz(status));
  }

  std::ifstream stream_;
  EdfHeader header_;
  std::vector<const EdfSignal*> data_signals_;
  std::string buffer_;
};

}  // namespace

const FileFormat edf_format{.info = {"edf", "EDF or BDF", "EDF, EDF+, BDF and BDF+ files"},
                            .extensions = {".edf", ".bdf"},
                            .open = open_recording_file<EdfFile>,
                            .is_always_eeg = true};

}  // namespace spikestudy
