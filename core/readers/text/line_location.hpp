#pragma once

#include <filesystem>
#include <string>

namespace spikestudy {

/// Returns the location of an InputError in a text file. `line_number` counts from 1.
inline std::string format_line_location(const std::filesystem::path& file, std::size_t line_number) {
  return file.string() + ", line " + std::to_string(line_number);
}

}  // namespace spikestudy
