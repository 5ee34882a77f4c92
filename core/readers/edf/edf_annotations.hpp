#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// Parses `bytes`, one data record of an EDF+ annotation signal, and appends to `annotations`, with onsets in seconds
/// from the file's start time. Returns the record's start time in seconds if the signal states it. Throws an InputError
/// without a location if `bytes` is malformed.
std::optional<double> parse_edf_annotations(std::string_view bytes, std::size_t record_index,
                                            std::vector<Annotation>& annotations);

}  // namespace spikestudy
