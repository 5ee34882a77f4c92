#include "support/files.hpp"

#include <cstdlib>
#include <system_error>

#include "spikestudy/common/files.hpp"

namespace spikestudy::test {

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "spikestudy-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored_error;
  std::filesystem::remove_all(path_, ignored_error);
}

std::filesystem::path TemporaryDirectory::create_file(const std::filesystem::path& name,
                                                      std::string_view content) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  write_file(file, content);
  return file;
}

std::filesystem::path get_source_directory() { return SOURCE_DIR; }

std::optional<std::filesystem::path> find_reference_directory() {
  const char* directory = std::getenv("SPIKESTUDY_REFERENCE");
  if (directory == nullptr || *directory == '\0') return std::nullopt;
  return directory;
}

}  // namespace spikestudy::test
