#include "scratch_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// The default is not /tmp, which is often backed by memory.
std::string get_scratch_directory() {
  const char* tmpdir = std::getenv("TMPDIR");
  return tmpdir != nullptr && *tmpdir != '\0' ? tmpdir : "/var/tmp";
}

[[noreturn]] void throw_scratch_error() {
  const std::string reason = std::strerror(errno);
  throw InputError(get_scratch_directory(),
                   fmt::format("scratch file I/O failed: {}; set TMPDIR to a directory with free space, or reduce the "
                               "size of the signals with data.resample_hz",
                               reason));
}

template <class Bytes, class Transfer>
void transfer_all_bytes(int descriptor, std::size_t byte_offset, Bytes bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const auto byte_count = transfer(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(byte_offset));
    if (byte_count < 0 && errno == EINTR) continue;
    if (byte_count <= 0) throw_scratch_error();
    bytes = bytes.subspan(byte_count);
    byte_offset += byte_count;
  }
  report_progress();
}

}  // namespace

ScratchFile::ScratchFile() {
  auto path_template = get_scratch_directory() + "/spikestudy-XXXXXX";
  descriptor_ = mkstemp(path_template.data());
  if (descriptor_ < 0) throw_scratch_error();
  unlink(path_template.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::write(std::size_t byte_offset, std::span<const std::byte> bytes) const {
  transfer_all_bytes(descriptor_, byte_offset, bytes, pwrite);
}

void ScratchFile::read(std::size_t byte_offset, std::span<std::byte> bytes) const {
  transfer_all_bytes(descriptor_, byte_offset, bytes, pread);
}

}  // namespace spikestudy
