#pragma once

// The conventions of the text exports of OpenBCI, BrainFlow, Emotiv and Mind Monitor.

#include "csv_schema.hpp"

namespace spikestudy {

/// Returns the sampling rate in Hz that the metadata lines `preamble` declare, or nullopt.
std::optional<double> find_declared_rate(std::string_view preamble);

/// Returns the column names of a headset export that has no header row, or an empty vector for any other file.
std::vector<std::string> get_headset_column_names(const DelimitedText& text);

/// Removes the device's prefix from the EEG columns, and ignores its derived and auxiliary columns.
void apply_headset_conventions(CsvSchema& schema);

}  // namespace spikestudy
