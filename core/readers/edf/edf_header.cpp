#include "edf_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <optional>

#include "channels/units.hpp"
#include "events/triggers.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t edf_block_bytes = 256;  // The size of the fixed header, and of each signal's header.

[[noreturn]] void throw_edf_header_error(const std::string& message) {
  throw InputError("", fmt::format("is not a valid EDF or BDF file: {}; export it again", message));
}

std::string read_header_blocks(std::istream& stream, std::size_t block_count) {
  std::string bytes(block_count * edf_block_bytes, '\0');
  if (!stream.read(bytes.data(), std::ssize(bytes))) {
    throw InputError("", "is truncated: it ends inside its header; copy or export it again");
  }
  return bytes;
}

/// Returns the field without its padding, which is NUL bytes in some files.
std::string_view get_header_field(std::string_view bytes, std::size_t offset, std::size_t width) {
  const auto field = bytes.substr(offset, width);
  return trim_whitespace(field.substr(0, field.find('\0')));
}

double parse_header_number(std::string_view field, std::string_view name) {
  if (const auto number = parse_number(field)) return *number;
  throw_edf_header_error(fmt::format("{} is \"{}\", not a number", name, escape_invalid_text(field)));
}

std::size_t parse_header_count(std::string_view field, std::string_view name, double min_value) {
  const double number = parse_header_number(field, name);
  if (number < min_value || number >= 1e8 || number != std::floor(number))
    throw_edf_header_error(fmt::format("{} is {}", name, field));
  return static_cast<std::size_t>(number);
}

/// Returns the frequency in Hz after `key` in a prefiltering field such as "HP:0.1Hz LP: 75 Hz". Returns nullopt if
/// `key` is absent or is followed by a time constant in seconds.
std::optional<double> parse_filter_cutoff(std::string_view field, std::string_view key) {
  auto text = to_lowercase(field);
  std::erase(text, ' ');
  const auto key_offset = text.find(key);
  if (key_offset == std::string::npos) return std::nullopt;
  text.erase(0, key_offset + key.size());
  if (text.starts_with("dc")) return 0;
  const auto number_end = std::min(text.find_first_not_of("0123456789."), text.size());
  if (text.substr(number_end).starts_with('s')) return std::nullopt;
  const auto cutoff = parse_number(text.substr(0, number_end));
  return cutoff && text.substr(number_end).starts_with("khz") ? 1000 * *cutoff : cutoff;
}

/// `bytes` contains the signal headers in field-major order: one field of all signals, then the next field.
EdfSignal parse_signal_header(std::string_view bytes, std::size_t signal_index, bool is_bdf,
                              const std::string& trigger_channel) {
  const std::size_t signal_count = bytes.size() / edf_block_bytes;
  const auto get_field = [&](std::size_t offset, std::size_t width) {
    return get_header_field(bytes, offset * signal_count + signal_index * width, width);
  };
  EdfSignal signal{.label = escape_invalid_text(get_field(0, 16))};
  const auto describe_field = [&](std::string_view field_name) {
    return fmt::format("the {} of signal \"{}\"", field_name, signal.label);
  };
  signal.values_per_record = parse_header_count(get_field(216, 8), describe_field("number of values per record"), 1);

  if (signal.label == "EDF Annotations" || signal.label == "BDF Annotations") {
    signal.kind = EdfSignal::Kind::annotations;
  } else if (is_bdf && to_lowercase(signal.label) == "status") {
    signal.kind = EdfSignal::Kind::status;
    signal.unit = "trigger bits";
  } else {
    const auto microvolts_per_unit = get_microvolts_per_unit(get_field(96, 8));
    // Trigger codes are not converted, regardless of their unit in the header.
    const bool is_voltage =
        microvolts_per_unit && (*microvolts_per_unit == 1 || !is_trigger_channel(signal.label, trigger_channel));
    const double factor = is_voltage ? *microvolts_per_unit : 1;
    signal.high_pass_hz = parse_filter_cutoff(get_field(136, 80), "hp:");
    signal.low_pass_hz = parse_filter_cutoff(get_field(136, 80), "lp:");
    signal.unit = is_voltage ? "uV" : escape_invalid_text(get_field(96, 8));
    // An invalid range is an error only if the signal is read.
    const auto read_limit = [&](std::size_t offset, std::string_view name) {
      const auto number = parse_number(get_field(offset, 8));
      if (!number)
        signal.scale_error =
            fmt::format("{} is \"{}\", not a number", describe_field(name), escape_invalid_text(get_field(offset, 8)));
      return number.value_or(missing_value);
    };
    const double physical_min = factor * read_limit(104, "physical minimum");
    const double physical_max = factor * read_limit(112, "physical maximum");
    const double digital_min = read_limit(120, "digital minimum");
    const double digital_max = read_limit(128, "digital maximum");
    signal.gain = (physical_max - physical_min) / (digital_max - digital_min);
    signal.offset = physical_min - signal.gain * digital_min;
  }
  return signal;
}

/// An interrupted recording has a record count of -1 or 0 in `field`. In that case, all complete records are used.
std::size_t count_records(std::string_view field, std::size_t available_count) {
  const std::size_t declared_count = field == "-1" ? 0 : parse_header_count(field, "the number of records", 0);
  if (declared_count > available_count) {
    throw InputError(
        "",
        fmt::format("is truncated: its header declares {} data records, but it contains {}; copy or export it again",
                    declared_count, available_count));
  }
  if (available_count == 0) throw InputError("", "contains no data records; copy or export it again");
  return declared_count > 0 ? declared_count : available_count;
}

}  // namespace

EdfHeader read_edf_header(std::istream& stream, std::uintmax_t file_bytes, const std::string& trigger_channel) {
  const auto fixed_header = read_header_blocks(stream, 1);
  if (fixed_header.starts_with("GDF")) throw InputError("", "is a GDF file; export it as EDF, BDF or BrainVision");
  // Some writers put other text, such as a date, into the version field. The remaining fields identify the format.
  const auto reserved_field = get_header_field(fixed_header, 192, 44);
  const bool declares_24_bits = reserved_field.starts_with("24BIT") || reserved_field.starts_with("BDF+");
  const bool is_bdf =
      fixed_header.substr(1, 7) == "BIOSEMI" || (get_header_field(fixed_header, 0, 8) != "0" && declares_24_bits);

  EdfHeader header;
  header.value_bytes = is_bdf ? 3 : 2;
  header.has_gaps = fixed_header.substr(193, 4) == "DF+D";
  header.record_duration_s = parse_header_number(get_header_field(fixed_header, 244, 8), "the duration of a record");
  header.header_bytes = parse_header_count(get_header_field(fixed_header, 184, 8), "the size of the header", 0);
  const auto signal_count = parse_header_count(get_header_field(fixed_header, 252, 4), "the number of signals", 1);
  if (signal_count > 9999 || header.header_bytes != (signal_count + 1) * edf_block_bytes) {
    throw_edf_header_error(
        fmt::format("a header of {} bytes does not fit {} signals", header.header_bytes, signal_count));
  }

  const auto signal_headers = read_header_blocks(stream, signal_count);
  for (std::size_t i = 0; i < signal_count; ++i) {
    auto& signal = header.signals.emplace_back(parse_signal_header(signal_headers, i, is_bdf, trigger_channel));
    signal.byte_offset = header.record_bytes;
    header.record_bytes += signal.values_per_record * header.value_bytes;
    if (signal.kind != EdfSignal::Kind::annotations && header.record_duration_s < 1e-7) {
      throw_edf_header_error(fmt::format("the duration of a record is {} s", header.record_duration_s));
    }
  }
  header.record_count =
      count_records(get_header_field(fixed_header, 236, 8), (file_bytes - header.header_bytes) / header.record_bytes);
  return header;
}

}  // namespace spikestudy
