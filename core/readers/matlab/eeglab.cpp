// EEGLAB datasets: a MATLAB file (.set) that contains the values, in microvolts, or references a data file (.fdt).

#include <fmt/format.h>

#include <cmath>

#include "events/marks.hpp"
#include "io/binary_reader.hpp"
#include "io/companion_file.hpp"
#include "io/limits.hpp"
#include "mat_file.hpp"
#include "recording_file.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

[[noreturn]] void throw_eeglab_error(const std::string& message) {
  throw InputError("", fmt::format("is not a valid EEGLAB data set: {}; save it again", message));
}

/// Labels and event types can be text or numbers.
std::string to_eeglab_label(MatValue value) {
  if (const auto number = value.to_number()) return fmt::to_string(*number);
  return std::string(trim_whitespace(value.to_text().value_or("")));
}

class EeglabFile : public RecordingFile {
 public:
  EeglabFile(const std::filesystem::path& file, const ReadOptions& options)
      : path_(file.string()),
        mat_file_(file, {"EEG", "data", "nbchan", "pnts", "trials", "srate", "xmin", "chanlocs", "event", "reject"}) {
    layout.format = "eeglab";
    const std::size_t channel_count = read_count("nbchan");
    check_channel_count(channel_count);
    const EpochLayout epochs{read_count("trials"), read_count("pnts"), get_member("xmin").to_number().value_or(0)};
    rate_hz_ = get_member("srate").to_number().value_or(0);
    if (rate_hz_ < 1e-3 || rate_hz_ > 1e7) throw_eeglab_error("srate is not a valid sampling rate");
    const std::size_t time_point_count = epochs.count * epochs.time_point_count;
    open_data(file, options, channel_count, time_point_count);
    // A single epoch, such as an evoked response, differs from a continuous recording only by starting before time 0.
    if (epochs.count > 1 || epochs.from_s < 0) layout.epochs = epochs;

    const auto channel_locations = get_member("chanlocs");
    if (channel_locations.is_struct() && channel_locations.size() != channel_count) {
      throw_eeglab_error(
          fmt::format("chanlocs has {} channels and nbchan {}", channel_locations.size(), channel_count));
    }
    for (std::size_t c = 0; c < channel_count; ++c) {
      const auto label = to_eeglab_label(channel_locations.get_field("labels", c));
      layout.channels.push_back(
          {label.empty() ? fmt::format("EEG {:03}", c) : label, "uV", rate_hz_, time_point_count});
    }
  }

  void find_annotations(const EventOptions& /*events*/) override {
    if (layout.epochs) {
      set_epochs(layout, *layout.epochs);
      add_rejected_epochs();
    }
    const auto events = get_member("event");
    for (std::size_t i = 0; events.is_struct() && i < events.size(); ++i) {
      const auto latency = events.get_field("latency", i).to_number();    // A 1-based time point.
      if (!latency && events.get_field("type", i).size() == 0) continue;  // A blank entry.
      if (!latency || std::abs(*latency) > 1e15) {
        layout.notes.push_back(fmt::format("{}: event {} has no latency and is skipped.", path_, i + 1));
        continue;
      }
      Annotation event{(*latency - 1) / rate_hz_,
                       std::max(events.get_field("duration", i).to_number().value_or(0), 0.0) / rate_hz_,
                       to_eeglab_label(events.get_field("type", i))};
      if (event.text == "-99") event.text = "boundary";  // EEGLAB's boundary code if all types are numeric.
      if (layout.epochs) {
        const double inferred_epoch =
            1 + std::floor((*latency - 0.5) / static_cast<double>(layout.epochs->time_point_count));
        event.trial = std::llround(events.get_field("epoch", i).to_number().value_or(inferred_epoch));
      }
      layout.annotations.push_back(std::move(event));
    }
  }

  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) override {
    if (binary_reader_) return binary_reader_->read(channel_indices, first_time_point, signal);
    const auto data = get_member("data");
    for (std::size_t t = 0; t < signal.get_time_point_count(); ++t) {
      for (std::size_t i = 0; i < channel_indices.size(); ++i)
        signal.get_channel(i)[t] = data.at(channel_indices[i], first_time_point + t);
    }
    report_progress();
  }

 private:
  /// Since 2021, EEGLAB saves the fields of the EEG struct as top-level variables.
  MatValue get_member(const char* name) const {
    return mat_file_["EEG"].is_struct() ? mat_file_["EEG"].get_field(name) : mat_file_[name];
  }

  /// EEGLAB and ERPLAB mark epochs for rejection, with one vector per method, and remove them only on request.
  void add_rejected_epochs() {
    const auto to_seconds = [&](std::size_t epoch) {
      return static_cast<double>(epoch * layout.epochs->time_point_count) / rate_hz_;
    };
    for (const std::string method : {"manual", "global", "thresh", "const", "jp", "kurt", "freq"}) {
      for (const auto* prefix : {"rej", "icarej"}) {
        const auto flags = get_member("reject").get_field((prefix + method).c_str());
        if (!flags.is_numeric() || flags.size() != layout.epochs->count) continue;
        for (std::size_t epoch = 0; epoch < flags.size(); ++epoch) {
          if (flags.at(epoch, 0) > 0) layout.bad_spans.push_back({to_seconds(epoch), to_seconds(epoch + 1)});
        }
      }
    }
  }

  std::size_t read_count(const char* name) const {
    const double number = get_member(name).to_number().value_or(0);
    if (number < 1 || number != std::floor(number))
      throw_eeglab_error(fmt::format("\"{}\" is missing or is not a positive integer", name));
    if (number > max_recording_time_points)
      throw InputError("", fmt::format("has {} {}, and the limit is {}", name, number, max_recording_time_points));
    return static_cast<std::size_t>(number);
  }

  void open_data(const std::filesystem::path& file, const ReadOptions& options, std::size_t channel_count,
                 std::size_t time_point_count) {
    const auto data = get_member("data");
    const auto data_file_name = data.to_text();
    if (!data_file_name) {
      if (data.is_numeric() && data.get_row_count() == channel_count && data.get_column_count() == time_point_count)
        return;
      throw_eeglab_error(fmt::format("data is not {} channels by {} time points", channel_count, time_point_count));
    }
    layout.data_file = options.data_file.empty() ? find_companion_file(file, *data_file_name)
                                                 : std::filesystem::path(options.data_file);
    // Early versions wrote .dat files in channel-major order.
    const BinaryLayout binary_layout{
        .type = BinaryLayout::Type::float32,
        .channel_count = channel_count,
        .block_length = to_lowercase(*data_file_name).ends_with(".dat") ? time_point_count : 1};
    binary_reader_.emplace(layout.data_file, binary_layout);
    const std::size_t file_bytes = std::filesystem::file_size(layout.data_file);
    if (file_bytes % binary_layout.get_frame_bytes() == 0 &&
        file_bytes / binary_layout.get_frame_bytes() == time_point_count)
      return;
    throw InputError(layout.data_file.string(),
                     fmt::format("is truncated or belongs to another data set: its {} bytes do not match {} channels "
                                 "by {} time points; copy or save it again",
                                 file_bytes, channel_count, time_point_count));
  }

  std::string path_;
  MatFile mat_file_;
  double rate_hz_ = 0;
  std::optional<BinaryReader> binary_reader_;
};

}  // namespace

const FileFormat eeglab_format{.info = {"eeglab", "EEGLAB", "EEGLAB datasets, continuous or epoched"},
                               .extensions = {".set"},
                               .open = open_recording_file<EeglabFile>,
                               .is_always_eeg = true};

}  // namespace spikestudy
