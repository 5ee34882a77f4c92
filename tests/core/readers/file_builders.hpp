#pragma once

// Builders of small files in each format, written from the specifications and independently of the readers.

#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "spikestudy/common/files.hpp"

namespace spikestudy {

struct EdfSignalSpec {
  std::string label = "Cz";
  std::vector<int> values = {1, -2, 3, -32768};
  std::string unit = "uV";
  std::array<std::string, 4> ranges = {"-50", "50", "-100", "100"};  ///< Physical, then digital.
  std::string prefiltering;
};

struct EdfBuilder {
  std::vector<EdfSignalSpec> signals = {{}};
  std::size_t record_count = 2;
  std::string declared_record_count = "2";
  std::string record_duration_s = "1";
  std::string reserved_field;
  std::vector<std::string> annotations;  ///< Per record, with | for byte 20, ~ for 21 and $ for 0.
  std::size_t value_bytes = 2;

  std::string build_bytes() const {
    auto all_signals = signals;
    if (!annotations.empty()) all_signals.push_back({"EDF Annotations", std::vector<int>(40 * record_count)});
    auto text = build_header(all_signals);
    for (std::size_t record = 0; record < record_count; ++record) {
      for (const auto& signal : signals) {
        const std::size_t count = signal.values.size() / record_count;
        for (std::size_t i = 0; i < count * value_bytes; ++i) {
          text += static_cast<char>(signal.values[record * count + i / value_bytes] >> 8 * (i % value_bytes));
        }
      }
      if (annotations.empty()) continue;
      auto annotation_list = annotations[record];
      for (char& byte : annotation_list) byte = byte == '|' ? '\x14' : byte == '~' ? '\x15' : byte == '$' ? '\0' : byte;
      annotation_list.resize(40 * value_bytes);
      text += annotation_list;
    }
    return text;
  }

  std::string build_header(const std::vector<EdfSignalSpec>& all_signals) const {
    std::string text;
    const auto append_field = [&](const std::string& field, std::size_t width) {
      text += field + std::string(width - field.size(), ' ');
    };
    append_field(value_bytes == 3 ? "\377BIOSEMI" : "0", 184);
    text += fmt::format("{:<8}{:<44}{:<8}{:<8}{:<4}", 256 * (all_signals.size() + 1), reserved_field,
                        declared_record_count, record_duration_s, all_signals.size());
    for (const auto& signal : all_signals) append_field(signal.label, 16);
    append_field("", 80 * all_signals.size());
    for (const auto& signal : all_signals) append_field(signal.unit, 8);
    for (std::size_t i = 0; i < 4 * all_signals.size(); ++i)
      append_field(all_signals[i % all_signals.size()].ranges[i / all_signals.size()], 8);
    for (const auto& signal : all_signals) append_field(signal.prefiltering, 80);
    for (const auto& signal : all_signals) append_field(std::to_string(signal.values.size() / record_count), 8);
    append_field("", 32 * all_signals.size());
    return text;
  }
};

/// Stored integer values, indexed by channel and then by time point.
using RawChannels = std::vector<std::vector<int>>;

/// Encodes `values` times `scale` as type `T`, interleaving the channels in blocks of `block_length` values.
template <class T>
std::string encode_channels(const RawChannels& values, std::size_t block_length = 1, double scale = 1) {
  std::string bytes;
  for (std::size_t block_begin = 0; block_begin < values.front().size(); block_begin += block_length) {
    for (const auto& channel : values) {
      for (std::size_t t = block_begin; t < block_begin + block_length; ++t) {
        const auto value = static_cast<T>(channel[t] * scale);
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
      }
    }
  }
  return bytes;
}

struct BrainVisionBuilder {
  std::string common_entries = "Codepage=UTF-8\nDataFile=r.eeg\nDataFormat=BINARY\nDataOrientation=MULTIPLEXED";
  std::string extra_sections = "[Binary Infos]\nBinaryFormat=INT_16";
  std::vector<std::string> channels = {"Cz,,0.5,µV", "Pz,,0.5,µV"};
  std::string interval_us = "10000";

  std::string build_header() const {
    auto text = fmt::format(
        "Brain Vision Data Exchange Header File Version 1.0\n; a=comment\n[Common Infos]\n{}\nNumberOfChannels={}\n"
        "SamplingInterval={}\n{}\n[Channel Infos]\n",
        common_entries, channels.size(), interval_us, extra_sections);
    for (std::size_t c = 0; c < channels.size(); ++c) text += fmt::format("Ch{}={}\r\n", c + 1, channels[c]);
    return text + "[Comment]\nCh1=free text\n";
  }
};

/// Builds a 100 Hz recording whose values are 0.5 µV per count above `baseline`.
struct NeuroscanBuilder {
  struct Event {
    std::uint16_t stimulus;
    std::size_t next_time_point;
    std::uint8_t keypad_and_mark = 0;
  };

  std::vector<std::string> labels = {"Cz", "Pz"};
  RawChannels values;
  std::size_t sample_bits = 16;
  std::int32_t declared_time_point_count = 0;
  std::size_t block_length = 1;
  std::int16_t baseline = 0;
  std::uint8_t table_type = 2;
  std::vector<Event> events;

  std::string build_bytes() const {
    std::string text(900 + 75 * labels.size(), '\0');
    const auto write_number = [&](std::size_t offset, auto number) {
      text.resize(std::max(text.size(), offset + sizeof number));
      std::memcpy(&text[offset], &number, sizeof number);
    };
    text.replace(0, 11, "Version 3.0");
    write_number(370, static_cast<std::uint16_t>(labels.size()));
    write_number(376, std::uint16_t{100});
    write_number(864, declared_time_point_count);
    write_number(894, static_cast<std::int32_t>(block_length == 1 ? 1 : block_length * sample_bits / 8));
    for (std::size_t c = 0; c < labels.size(); ++c) {
      text.replace(900 + 75 * c, labels[c].size(), labels[c]);
      write_number(900 + 75 * c + 47, baseline);
      write_number(900 + 75 * c + 59, 51.2F);
      write_number(900 + 75 * c + 71, 2.0F);
    }
    const std::size_t data_offset = text.size();
    text += sample_bits == 16 ? encode_channels<std::int16_t>(values, block_length)
                              : encode_channels<std::int32_t>(values, block_length);
    const std::size_t table_offset = text.size();
    const std::size_t event_bytes = table_type == 1 ? 8 : 19;
    write_number(886, static_cast<std::uint32_t>(table_offset));
    write_number(table_offset, table_type);
    write_number(table_offset + 1, static_cast<std::uint32_t>(events.size() * event_bytes));
    text.resize(table_offset + 9 + events.size() * event_bytes);
    for (std::size_t i = 0; i < events.size(); ++i) {
      const std::size_t offset = table_offset + 9 + i * event_bytes;
      const std::size_t time_point = events[i].next_time_point;
      write_number(offset, events[i].stimulus);
      write_number(offset + 3, events[i].keypad_and_mark);
      write_number(offset + 4,
                   static_cast<std::uint32_t>(
                       table_type == 3 ? time_point : data_offset + time_point * labels.size() * sample_bits / 8));
    }
    return text;
  }
};

/// Builds a 100 Hz recording whose values are 0.5 µV per count.
struct EeglabBuilder {
  struct Event {
    std::string type;  ///< Saved as a number if it starts with a minus.
    double latency;
  };

  std::vector<std::string> labels = {"Cz", "Pz"};
  RawChannels values;
  std::string data_file;  ///< Referenced by the .set file, but not written. If empty, the values are embedded.
  std::size_t trial_count = 1;
  double xmin = 0;
  std::vector<Event> events;
  bool has_struct = true;
  mat_ft version = MAT_FT_MAT5;
  std::vector<double> rejection_flags;  ///< EEG.reject.rejmanual.

  void write(const std::filesystem::path& file) const {
    const std::size_t time_point_count = values.front().size() / trial_count;
    std::array shape{values.size(), time_point_count, trial_count};
    auto embedded_data = encode_channels<float>(values, 1, 0.5);
    auto* channel_locations = make_struct_array("chanlocs", labels.size(), {"labels"});
    for (std::size_t c = 0; c < labels.size(); ++c)
      Mat_VarSetStructFieldByIndex(channel_locations, 0, c, make_string("labels", labels[c]));
    std::vector members{make_scalar("nbchan", values.size()),
                        make_scalar("pnts", time_point_count),
                        make_scalar("trials", trial_count),
                        make_scalar("srate", 100),
                        make_scalar("xmin", xmin),
                        channel_locations,
                        data_file.empty() ? Mat_VarCreate("data", MAT_C_SINGLE, MAT_T_SINGLE, trial_count > 1 ? 3 : 2,
                                                          shape.data(), embedded_data.data(), 0)
                                          : make_string("data", data_file)};
    if (!events.empty()) members.push_back(make_struct_array("event", events.size(), {"type", "latency"}));
    for (std::size_t i = 0; i < events.size(); ++i) {
      const auto& type = events[i].type;
      Mat_VarSetStructFieldByIndex(members.back(), 0, i,
                                   type[0] == '-' ? make_scalar("type", std::stoi(type)) : make_string("type", type));
      Mat_VarSetStructFieldByIndex(members.back(), 1, i, make_scalar("latency", events[i].latency));
    }
    if (auto flags = rejection_flags; !flags.empty()) {
      std::array<std::size_t, 2> row_shape{1, flags.size()};
      members.push_back(make_struct_array("reject", 1, {"rejmanual"}));
      Mat_VarSetStructFieldByIndex(
          members.back(), 0, 0,
          Mat_VarCreate("rejmanual", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, row_shape.data(), flags.data(), 0));
    }
    if (has_struct) {
      std::vector<const char*> names(members.size());
      std::ranges::transform(members, names.begin(), &matvar_t::name);
      auto* eeg_struct = make_struct_array("EEG", 1, names);
      for (std::size_t i = 0; i < members.size(); ++i) Mat_VarSetStructFieldByIndex(eeg_struct, i, 0, members[i]);
      members = {eeg_struct};
    }
    auto* mat = Mat_CreateVer(file.c_str(), nullptr, version);
    for (auto* member : members) {
      Mat_VarWrite(mat, member, MAT_COMPRESSION_NONE);
      Mat_VarFree(member);
    }
    Mat_Close(mat);
  }

  static matvar_t* make_scalar(const char* name, auto value) {
    std::array<std::size_t, 2> shape{1, 1};
    auto double_value = static_cast<double>(value);
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, shape.data(), &double_value, 0);
  }
  /// Uses 16-bit characters, as MATLAB does.
  static matvar_t* make_string(const char* name, const std::string& ascii) {
    std::u16string utf16_text(ascii.begin(), ascii.end());
    std::array<std::size_t, 2> shape{1, utf16_text.size()};
    return Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UINT16, 2, shape.data(), utf16_text.data(), 0);
  }
  static matvar_t* make_struct_array(const char* name, std::size_t count, std::vector<const char*> fields) {
    std::array<std::size_t, 2> shape{1, count};
    return Mat_VarCreateStruct(name, 2, shape.data(), fields.data(), static_cast<unsigned>(fields.size()));
  }
};

/// Returns sine waves with a different frequency per channel, plus low-amplitude noise that depends on `seed`.
inline RawChannels make_sine_waves(std::size_t channel_count, std::size_t time_point_count, unsigned seed = 1,
                                   double amplitude = 60) {
  RawChannels values(channel_count);
  for (std::size_t c = 0; c < channel_count; ++c) {
    for (std::size_t t = 0; t < time_point_count; ++t) {
      seed = seed * 1664525 + 1013904223;
      const double wave = std::sin(0.1 * static_cast<double>((c + 2) * t)) + (seed >> 24) / 512.0;
      values[c].push_back(static_cast<int>(amplitude * wave));
    }
  }
  return values;
}

}  // namespace spikestudy
