#include "spikestudy/connectivity/sites.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "spikestudy/geometry/scalp_fit.hpp"

namespace spikestudy {
namespace {

/// `letters` is the name's prefix, which identifies its row from front to back. In the central rows, the prefix
/// contains a T if `column` is 7 or more.
Site classify_site(std::string_view letters, int column) {
  const auto is_in_rows = [&](std::initializer_list<std::string_view> rows) {
    return std::ranges::find(rows, letters) != rows.end();
  };
  if (letters.find('T') != std::string_view::npos || (letters == "F" && column >= 7)) return Site::temporal;
  if (is_in_rows({"Fp", "AFp", "AF", "AFF", "F"})) return Site::frontal;
  if (is_in_rows({"FFC", "FC", "FCC", "C"})) return Site::frontocentral;
  if (is_in_rows({"CCP", "CP", "CPP", "P"})) return Site::centroparietal;
  return Site::occipitoparietal;
}

}  // namespace

std::optional<ScalpSite> find_site_by_name(std::string_view name) {
  const std::size_t digit_offset = name.find_first_of("123456789");
  if (digit_offset == std::string_view::npos ||
      std::ranges::count(get_scalp_electrodes(), name, &Electrode::name) == 0) {
    return std::nullopt;
  }
  const int column = std::stoi(std::string(name.substr(digit_offset)));
  return ScalpSite{column % 2 == 1 ? Hemisphere::left : Hemisphere::right,
                   classify_site(name.substr(0, digit_offset), column)};
}

std::optional<Hemisphere> find_hemisphere(const Electrode& electrode) {
  const double midline_tolerance_mm = electrode.is_standard_site ? 1e-6 : 5;
  if (std::abs(electrode.position.x) < midline_tolerance_mm) return std::nullopt;
  return electrode.position.x < 0 ? Hemisphere::left : Hemisphere::right;
}

std::optional<ScalpSite> find_scalp_site(const Electrode& electrode) {
  if (electrode.is_standard_site) return find_site_by_name(electrode.name);
  const auto hemisphere = find_hemisphere(electrode);
  if (!hemisphere) return std::nullopt;
  // Positions are mirrored into the right hemisphere, so that symmetric electrodes get the same site.
  const Position mirrored_position{std::abs(electrode.position.x), electrode.position.y, electrode.position.z};
  double max_cosine = 0.978;  // 12 degrees, or about 20 mm of scalp.
  const Electrode* nearest_electrode = nullptr;
  for (const auto& candidate : get_scalp_electrodes()) {
    const double cosine = compute_direction_cosine(mirrored_position, candidate.position);
    if (candidate.position.x <= 0 || cosine <= max_cosine) continue;
    max_cosine = cosine;
    nearest_electrode = &candidate;
  }
  if (nearest_electrode == nullptr) return std::nullopt;
  return ScalpSite{*hemisphere, find_site_by_name(nearest_electrode->name).value().site};
}

}  // namespace spikestudy
