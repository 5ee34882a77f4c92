#pragma once

#include <cstddef>
#include <span>

namespace spikestudy {

/// An unlinked file in $TMPDIR or /var/tmp, for data that do not fit in memory. The system frees it when it is closed
/// or the process exits. Every failure throws an InputError that names the directory.
class ScratchFile {
 public:
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  void write(std::size_t byte_offset, std::span<const std::byte> bytes) const;
  void read(std::size_t byte_offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_;
};

}  // namespace spikestudy
