#pragma once

#include <algorithm>
#include <string_view>

namespace spikestudy {

/// Removes the prefix of `text` up to and including the first `delimiter`, and returns it without the delimiter.
/// Consumes all of `text` if it has no `delimiter`.
inline std::string_view consume_token(std::string_view& text, char delimiter) {
  const auto token = text.substr(0, text.find(delimiter));
  text.remove_prefix(std::min(token.size() + 1, text.size()));
  return token;
}

}  // namespace spikestudy
