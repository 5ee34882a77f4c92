#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace spikestudy {

/// A BrainVision header or marker file, which consists of sections of `key=value` lines. Section names and keys are
/// case-insensitive. Every failure is an InputError that names the file and, if applicable, the line.
class BrainVisionIni {
 public:
  struct Entry {
    std::string value;  ///< In the file's code page.
    std::size_t line_number = 0;

    /// Splits `value` at commas, and pads the result with empty strings to `min_count` fields.
    std::vector<std::string> split_fields(std::size_t min_count) const;
  };

  explicit BrainVisionIni(const std::filesystem::path& file);

  /// Returns null if `key` is absent or has an empty value.
  const Entry* find_entry(std::string_view section, std::string_view key) const;
  const Entry& get_entry(std::string_view section, std::string_view key) const;
  /// Returns the entries of `section` in file order.
  std::vector<const Entry*> list_entries(std::string_view section) const;

  /// Returns the index of the value of `key` in `allowed_values`, ignoring case, or 0 if `key` is absent.
  std::size_t parse_choice(std::string_view section, std::string_view key,
                           const std::vector<std::string>& allowed_values) const;
  /// Parses `text`, which is the value of `entry` or one of its fields, as a non-negative integer.
  std::size_t parse_count(const Entry& entry, std::string_view text) const;
  /// Parses the value of `key` as a non-negative integer. Returns 0 if `key` is absent.
  std::size_t parse_count(std::string_view section, std::string_view key) const;
  /// Converts `text` from the file's code page to UTF-8.
  std::string decode_text(std::string_view text) const;

  [[noreturn]] void throw_entry_error(const Entry& entry, const std::string& message) const;

 private:
  std::string path_;
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  bool is_utf8_ = false;
};

}  // namespace spikestudy
