#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace spikestudy {

/// A SHA-256 value.
using Hash = std::array<std::uint8_t, 32>;

/// Computes the SHA-256 of a sequence of values. Strings are length-prefixed, so ("ab", "c") and ("a", "bc") have
/// different hashes.
class Hasher {
 public:
  Hasher();
  Hasher& add(std::string_view bytes);
  Hasher& add(std::int64_t number);
  Hasher& add(const Hash& hash);
  /// Returns the digest. The hasher must not be used afterwards.
  Hash finish();

 private:
  friend Hash hash_file(const std::filesystem::path& path);
  void update(const void* bytes, std::size_t byte_count);

  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

/// Returns the SHA-256 of the file's content, equal to that of `sha256sum`. Throws InputError if it cannot be read.
Hash hash_file(const std::filesystem::path& path);

/// Returns two lowercase hexadecimal digits per byte.
std::string to_hex(std::span<const std::uint8_t> bytes);

/// Returns the first eight bytes of `hash` as a little-endian integer, for hash tables and seeds.
std::uint64_t get_leading_bits(const Hash& hash);

}  // namespace spikestudy
