#pragma once

#include <cmath>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace spikestudy {

struct EdfSignal {
  enum class Kind { data, annotations, status };

  Kind kind = Kind::data;
  std::string label;
  std::string unit;  ///< After scaling.
  /// value = gain * stored + offset.
  double gain = 1;
  double offset = 0;
  /// The error message if a range field of the header is not a number, or empty.
  std::string scale_error;
  /// Both cutoffs are parsed from the "prefiltering" field. The high-pass cutoff of a DC amplifier is 0.
  std::optional<double> high_pass_hz;
  std::optional<double> low_pass_hz;
  std::size_t values_per_record = 0;
  std::size_t byte_offset = 0;  ///< Relative to the start of a data record.

  bool is_scalable() const { return gain != 0 && std::isfinite(std::abs(gain) * 0x1p24 + std::abs(offset)); }
};

struct EdfHeader {
  std::size_t value_bytes = 2;  ///< 3 in BDF.
  bool has_gaps = false;        ///< EDF+D or BDF+D.
  std::size_t header_bytes = 0;
  std::size_t record_bytes = 0;
  std::size_t record_count = 0;  ///< At least 1. All these records are present in the file.
  double record_duration_s = 0;  ///< Positive if any signal contains data.
  std::vector<EdfSignal> signals;
};

/// Throws an InputError without a location if the header is malformed or declares more data than `file_bytes`.
EdfHeader read_edf_header(std::istream& stream, std::uintmax_t file_bytes, const std::string& trigger_channel);

}  // namespace spikestudy
