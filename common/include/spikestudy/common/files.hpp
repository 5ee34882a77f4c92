#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace spikestudy {

// These functions use binary mode. On failure they throw an InputError with `path` and the system's error message.

std::ifstream open_file(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

/// The extension of `file` in lower case, with its dot. Empty if it has none.
std::string get_extension(const std::filesystem::path& file);

}  // namespace spikestudy
