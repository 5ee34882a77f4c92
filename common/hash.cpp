#include "spikestudy/common/hash.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <bit>
#include <cstring>
#include <vector>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {

static_assert(std::endian::native == std::endian::little, "keys and blobs are defined as little-endian");

Hasher::Hasher() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  // Fetch the algorithm once, because OpenSSL's implicit lookup is slower than hashing a job key.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  if (!context_ || EVP_DigestInit_ex(context_.get(), algorithm, nullptr) != 1) {
    throw std::runtime_error("OpenSSL could not initialize a SHA-256 digest");
  }
}

void Hasher::update(const void* bytes, std::size_t byte_count) { EVP_DigestUpdate(context_.get(), bytes, byte_count); }

Hasher& Hasher::add(std::string_view bytes) {
  add(static_cast<std::int64_t>(bytes.size()));
  update(bytes.data(), bytes.size());
  return *this;
}

Hasher& Hasher::add(std::int64_t number) {
  update(&number, sizeof number);
  return *this;
}

Hasher& Hasher::add(const Hash& hash) {
  update(hash.data(), hash.size());
  return *this;
}

Hash Hasher::finish() {
  Hash hash{};
  EVP_DigestFinal_ex(context_.get(), hash.data(), nullptr);
  return hash;
}

Hash hash_file(const std::filesystem::path& path) {
  auto stream = open_file(path);
  Hasher hasher;
  std::vector<char> chunk(std::size_t{1} << 18);
  while (stream) {
    stream.read(chunk.data(), std::ssize(chunk));
    hasher.update(chunk.data(), static_cast<std::size_t>(stream.gcount()));
    report_progress();
  }
  if (stream.bad()) throw InputError(path.string(), "cannot be read: an I/O error occurred before the end of the file");
  return hasher.finish();
}

std::string to_hex(std::span<const std::uint8_t> bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

std::uint64_t get_leading_bits(const Hash& hash) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, hash.data(), sizeof bits);
  return bits;
}

}  // namespace spikestudy
