#include "spikestudy/geometry/electrodes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

struct MontageRow {
  std::string_view name;
  double x, y, z;
};
constexpr MontageRow montage_1005_rows[] = {
#include "montage_1005.inc"
};

constexpr std::array<std::string_view, 4> reference_sites{"A1", "A2", "M1", "M2"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> modern_names{
    {{"t3", "t7"}, {"t4", "t8"}, {"t5", "p7"}, {"t6", "p8"}}};

}  // namespace

const std::vector<Electrode>& get_scalp_electrodes() {
  static const std::vector<Electrode> electrodes = [] {
    std::vector<Electrode> scalp_sites;
    for (const auto& [name, x, y, z] : montage_1005_rows) {
      const bool is_modern = normalize_channel_name(name) == to_lowercase(name);
      if (is_modern && std::ranges::count(reference_sites, name) == 0)
        scalp_sites.push_back({std::string(name), {x, y, z}, true});
    }
    return scalp_sites;
  }();
  return electrodes;
}

std::string normalize_channel_name(std::string_view label) {
  const std::string lower_case_label = to_lowercase(trim_whitespace(label));
  std::string_view name = lower_case_label;
  if (name.starts_with("eeg")) {
    const std::size_t start = name.find_first_not_of(" _-:.", 3);
    if (start != std::string_view::npos) name.remove_prefix(start);
  }
  name = name.substr(0, name.find_first_of("-:"));
  name = name.substr(0, name.find_last_not_of(". _") + 1);
  for (const auto& [old_name, modern_name] : modern_names) {
    if (name == old_name) return std::string(modern_name);
  }
  return std::string(name);
}

std::optional<Electrode> find_electrode(std::string_view label) {
  static const auto electrodes_by_name = [] {
    std::map<std::string, Electrode> electrodes;
    for (const Electrode& electrode : get_scalp_electrodes())
      electrodes[normalize_channel_name(electrode.name)] = electrode;
    return electrodes;
  }();
  const auto match = electrodes_by_name.find(normalize_channel_name(label));
  if (match == electrodes_by_name.end()) return std::nullopt;
  return match->second;
}

}  // namespace spikestudy
