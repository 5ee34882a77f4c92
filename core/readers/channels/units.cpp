#include "units.hpp"

#include "spikestudy/common/text.hpp"

namespace spikestudy {

std::optional<double> get_microvolts_per_unit(std::string_view unit) {
  constexpr std::pair<std::string_view, double> prefixes[] = {
      {"", 1e6},
      {"m", 1e3},
      {"milli", 1e3},
      {"n", 1e-3},
      {"nano", 1e-3},
      {"u", 1},
      {"mu", 1},
      {"mc", 1},
      {"micro", 1},
      {"mikro", 1},
      {"\u00B5", 1},        // The micro sign.
      {"\u03BC", 1},        // The Greek mu.
      {"\u039C", 1},        // The upper case of the micro sign and of mu.
      {"\xB5", 1},          // The micro sign in Latin-1.
      {"\xE6", 1},          // The micro sign in the DOS code pages.
      {"\x83\xCA", 1},      // The Greek mu in Shift JIS.
      {"\u00C2\u00B5", 1},  // The micro sign encoded as UTF-8 twice.
      {"\uFFFD", 1},        // A character that was lost in a conversion; no other prefix is outside ASCII.
      {"?", 1}};
  auto normalized_unit = to_lowercase(unit);
  std::erase_if(normalized_unit,
                [](char character) { return std::string_view(" -_.()[]").find(character) != std::string_view::npos; });
  for (const auto& [prefix, factor] : prefixes) {
    if (!normalized_unit.starts_with(prefix)) continue;
    const auto base_unit = normalized_unit.substr(prefix.size());
    if (base_unit == "v" || base_unit == "volt" || base_unit == "volts") return factor;
  }
  return std::nullopt;
}

}  // namespace spikestudy
