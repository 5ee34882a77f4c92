#include "spikestudy/common/files.hpp"

#include <cerrno>
#include <cstring>
#include <sstream>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (stream) stream.peek();  // Opening a directory succeeds; only the first read fails.
  if (!stream) throw InputError(path.string(), std::string("cannot be read: ") + std::strerror(errno));
  stream.clear();
  return stream;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << open_file(path).rdbuf();
  return std::move(content).str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream stream(path, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) throw InputError(path.string(), std::string("cannot be written: ") + std::strerror(errno));
}

std::string get_extension(const std::filesystem::path& file) { return to_lowercase(file.extension().string()); }

}  // namespace spikestudy
