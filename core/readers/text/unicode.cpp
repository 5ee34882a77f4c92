#include "unicode.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "spikestudy/common/error.hpp"

namespace spikestudy {

std::size_t find_invalid_text(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t offset = 0; offset < text.size();) {
    utf8proc_int32_t character = bytes[offset];
    const auto length = character < 0x80 ? 1 : utf8proc_iterate(bytes + offset, std::ssize(text) - offset, &character);
    if (length < 0 || character == 0) return offset;
    offset += length;
  }
  return std::string_view::npos;
}

std::string escape_invalid_text(std::string_view text) {
  std::string escaped_text;
  for (auto offset = find_invalid_text(text); offset != std::string_view::npos; offset = find_invalid_text(text)) {
    escaped_text += fmt::format("{}\\x{:02X}", text.substr(0, offset), static_cast<unsigned char>(text[offset]));
    text.remove_prefix(offset + 1);
  }
  return escaped_text.append(text);
}

std::optional<std::string> to_utf8(std::string_view text, const std::string& encoding) {
  iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(descriptor) == -1) {
    throw InputError("", fmt::format("\"{}\" is not a known encoding; run `iconv -l` to list the encodings", encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(descriptor, iconv_close);
  std::string utf8_text(3 * text.size(), '\0');
  auto* input = const_cast<char*>(text.data());
  auto* output = utf8_text.data();
  std::size_t input_bytes_left = text.size();
  std::size_t output_bytes_left = utf8_text.size();
  iconv(converter.get(), &input, &input_bytes_left, &output, &output_bytes_left);
  if (input_bytes_left > 0) return std::nullopt;
  utf8_text.resize(utf8_text.size() - output_bytes_left);
  return utf8_text;
}

std::string casefold_text(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded_text(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return folded_text ? reinterpret_cast<const char*>(folded_text.get()) : text;
}

}  // namespace spikestudy
