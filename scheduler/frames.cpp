#include "frames.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace spikestudy {
namespace {

struct FrameHeader {
  Frame::Tag tag;
  std::uint64_t size;
};

/// Calls `transfer(offset)` until `size` bytes have been transferred. Returns false on an error or at end of stream.
template <class Transfer>
bool transfer_all(std::size_t size, const Transfer& transfer) {
  for (std::size_t offset = 0; offset < size;) {
    const ssize_t byte_count = transfer(offset);
    if (byte_count < 0 && errno == EINTR) continue;
    if (byte_count <= 0) return false;
    offset += byte_count;
  }
  return true;
}

bool read_all(int socket, void* buffer, std::size_t size) {
  return transfer_all(
      size, [&](std::size_t offset) { return recv(socket, static_cast<char*>(buffer) + offset, size - offset, 0); });
}

}  // namespace

bool write_frame(int socket, Frame::Tag tag, std::string_view payload) {
  const FrameHeader header{tag, payload.size()};
  const auto bytes = std::string(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
  return transfer_all(bytes.size(), [&](std::size_t offset) {
    return send(socket, bytes.data() + offset, bytes.size() - offset, MSG_NOSIGNAL);
  });
}

std::optional<Frame> read_frame(int socket) {
  FrameHeader header{};
  if (!read_all(socket, &header, sizeof header)) return std::nullopt;
  Frame frame{header.tag, std::string(header.size, '\0')};
  if (!read_all(socket, frame.payload.data(), header.size)) return std::nullopt;
  return frame;
}

}  // namespace spikestudy
