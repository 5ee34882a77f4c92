#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spikestudy {

/// The UTF-8 byte-order mark.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Returns the offset of the first byte that is NUL or invalid UTF-8, or npos.
std::size_t find_invalid_text(std::string_view text);

/// Replaces each NUL or invalid UTF-8 byte with a hexadecimal escape (\xNN), so that distinct strings remain distinct.
std::string escape_invalid_text(std::string_view text);

/// Converts `text` from `encoding`. Returns nullopt if `text` is invalid in `encoding`. Throws an InputError without a
/// location if `encoding` is unknown.
std::optional<std::string> to_utf8(std::string_view text, const std::string& encoding);

/// Applies Unicode NFKC case folding, which removes differences in case, character composition and invisible
/// characters. Returns invalid UTF-8 unchanged.
std::string casefold_text(const std::string& text);

}  // namespace spikestudy
