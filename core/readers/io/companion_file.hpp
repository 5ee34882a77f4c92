#pragma once

#include <filesystem>
#include <string>

namespace spikestudy {

/// Returns the file `referenced_name` in the directory of `header_file` or, in case both files were renamed, the file
/// with the stem of `header_file` and the extension of `referenced_name`. Throws an InputError without a location if
/// neither exists, or if both exist and their contents differ.
std::filesystem::path find_companion_file(const std::filesystem::path& header_file, std::string referenced_name);

}  // namespace spikestudy
