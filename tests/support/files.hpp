#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace spikestudy::test {

/// A new, empty directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& get_path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Creates or replaces the file `name` in the directory, creating its parent directories, and returns its path.
  std::filesystem::path create_file(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

/// Returns the root of the source tree.
std::filesystem::path get_source_directory();

/// Returns the directory of real recordings and large expected values named by SPIKESTUDY_REFERENCE, or nullopt if the
/// variable is unset or empty.
std::optional<std::filesystem::path> find_reference_directory();

}  // namespace spikestudy::test

/// Skips the test if SPIKESTUDY_REFERENCE is not set.
#define REQUIRE_REFERENCE() \
  if (!spikestudy::test::find_reference_directory()) GTEST_SKIP() << "SPIKESTUDY_REFERENCE is not set"
