#pragma once

#include <span>
#include <vector>

#include "spikestudy/store/inputs.hpp"

namespace spikestudy {

struct LocatedFile {
  InputFile file;             ///< The current path or, if the file is missing, its expected path.
  std::string error_message;  ///< Empty if a file with the expected SHA-256 was found.
};

/// Searches for each file's content below `directories`, under any name, and then at its stored path. A file below
/// `directories` with its name but another content is reported as changed. Throws InputError if one of `directories` is
/// not a directory.
std::vector<LocatedFile> locate_files(std::span<const InputFile> files, std::span<const std::string> directories);

}  // namespace spikestudy
