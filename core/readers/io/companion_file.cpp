#include "companion_file.hpp"

#include <fmt/format.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/hash.hpp"

namespace spikestudy {

std::filesystem::path find_companion_file(const std::filesystem::path& header_file, std::string referenced_name) {
  referenced_name.erase(0,
                        referenced_name.find_last_of("/\\") + 1);  // Ignore the directory in which the file was saved.
  const auto referenced_path = header_file.parent_path() / referenced_name;
  const auto same_stem_path = std::filesystem::path(header_file).replace_extension(referenced_path.extension());
  std::error_code ignored_error;
  const bool has_referenced_file = std::filesystem::is_regular_file(referenced_path, ignored_error);
  const bool has_same_stem_file = std::filesystem::is_regular_file(same_stem_path, ignored_error);
  if (!has_referenced_file && !has_same_stem_file) {
    throw InputError("", fmt::format("references the file \"{}\", which is not in the same directory; copy it there",
                                     referenced_name));
  }
  if (has_referenced_file && has_same_stem_file && referenced_path != same_stem_path &&
      hash_file(referenced_path) != hash_file(same_stem_path)) {
    throw InputError("",
                     fmt::format("references \"{}\", but \"{}\" in the same directory also matches and has different "
                                 "contents; move this header and the correct file to a separate directory",
                                 referenced_name, same_stem_path.filename().string()));
  }
  return has_same_stem_file ? same_stem_path : referenced_path;
}

}  // namespace spikestudy
