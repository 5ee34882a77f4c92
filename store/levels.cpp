#include "spikestudy/store/levels.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

namespace spikestudy {

std::optional<double> parse_exact_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && std::abs(value) < 0x1p53;
  return is_number ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_numeric_level(std::string_view level) {
  const auto digits = level.substr(level.starts_with('-') ? 1 : 0);
  const bool is_padded =
      digits.size() > 1 && digits[0] == '0' && std::isdigit(static_cast<unsigned char>(digits[1])) != 0;
  return is_padded ? std::nullopt : parse_exact_number(level);
}

}  // namespace spikestudy
