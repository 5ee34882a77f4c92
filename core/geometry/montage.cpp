// Wire labels, and the recognition of a cap from them.

#include "spikestudy/geometry/montage.hpp"

#include <algorithm>
#include <array>

namespace spikestudy {
namespace {

constexpr std::size_t wires_per_bundle = 32;

/// Returns the zero-based index of the wire `name` in its cap, or std::nullopt if `name` does not match `scheme`.
std::optional<std::size_t> parse_wire_index(const std::string& name, WireScheme scheme) {
  constexpr std::size_t max_length = 4;
  if (name.size() < 2 || name.size() > max_length || name.find_first_not_of("0123456789", 1) != std::string::npos) {
    return std::nullopt;
  }
  const std::size_t number = std::stoul(name.substr(1));
  if (number == 0) return std::nullopt;
  if (scheme == WireScheme::other && name[0] >= 'a' && name[0] <= 'z') return number - 1;
  if (scheme == WireScheme::egi && name[0] == 'e') return number - 1;
  if (scheme != WireScheme::biosemi || name[0] < 'a' || name[0] > 'h' || number > wires_per_bundle) return std::nullopt;
  return static_cast<std::size_t>(name[0] - 'a') * wires_per_bundle + number - 1;
}

/// Counts the labels, such as Fp1 and Pz, that are 10-05 sites and cannot be wires of `scheme`.
std::ptrdiff_t count_site_labels(std::span<const ChannelLabel> labels, WireScheme scheme = WireScheme::biosemi) {
  return std::ranges::count_if(labels, [&](const ChannelLabel& label) {
    return find_electrode(label.electrode) && !is_wire_label(label.electrode, scheme);
  });
}

/// Counts the labels, such as B7 and E45, that can only be wires. A1 and A2 are excluded because they also denote the
/// ears, and E1 and E2 because they denote EOG channels in sleep studies.
std::ptrdiff_t count_wire_labels(std::span<const ChannelLabel> labels, WireScheme scheme) {
  return std::ranges::count_if(labels, [&](const ChannelLabel& label) {
    const auto& name = label.electrode;
    if (!is_wire_label(name, scheme) || find_electrode(name)) return false;
    return name != "a1" && name != "a2" && name != "e1" && name != "e2";
  });
}

WireScheme detect_scheme(std::span<const ChannelLabel> labels) {
  constexpr std::ptrdiff_t min_wire_count = 3;
  // Labels such as I5, O7 and P14 indicate a numbered series, in which I1, O1 and P3 must not be read as 10-05 sites.
  const auto other_wire_count = std::ranges::count_if(labels, [](const ChannelLabel& label) {
    const auto& name = label.electrode;
    return is_wire_label(name, WireScheme::other) && name.find_first_of("iopt") == 0 && !find_electrode(name);
  });
  if (other_wire_count >= min_wire_count && other_wire_count > count_site_labels(labels, WireScheme::other))
    return WireScheme::other;
  const auto biosemi_count = count_wire_labels(labels, WireScheme::biosemi);
  const auto egi_count = count_wire_labels(labels, WireScheme::egi);
  const auto wire_count = std::max(biosemi_count, egi_count);
  if (wire_count < min_wire_count || wire_count <= count_site_labels(labels)) return WireScheme::none;
  return egi_count >= biosemi_count ? WireScheme::egi : WireScheme::biosemi;
}

/// Returns whether `wire_indices` cover enough of the cap to identify it. Each cap includes the labels of the smaller
/// caps, so 75% of its wires must be present, including one in its last eighth. The largest cap needs only 60%, because
/// it is often stored without the electrodes on the face and neck.
bool has_cap_coverage(std::span<const std::size_t> wire_indices, Montage montage, bool is_largest) {
  const auto electrode_count = get_cap_layout(montage).electrodes.size();
  if (is_largest) return wire_indices.size() * 5 >= electrode_count * 3;
  return wire_indices.size() * 4 >= electrode_count * 3 &&
         (std::ranges::max(wire_indices) + 1) * 8 >= electrode_count * 7;
}

/// Returns whether the cap's electrodes have 10-05 names. With wire labels, such a cap is indistinguishable from the
/// first bundles of a larger cap.
bool has_site_names(Montage montage) {
  return montage == Montage::biosemi16 || montage == Montage::biosemi32 || montage == Montage::biosemi64;
}

}  // namespace

bool is_wire_label(const std::string& name, WireScheme scheme) { return parse_wire_index(name, scheme).has_value(); }

std::optional<Electrode> CapLayout::find_wire(const std::string& name) const {
  const auto index = parse_wire_index(name, scheme);
  if (index && *index < electrodes.size()) return electrodes[*index];
  const bool is_vertex = index == electrodes.size() || name == "vref" || name == "vertex reference";
  return scheme == WireScheme::egi && is_vertex ? find_electrode("Cz") : std::nullopt;
}

CapMatch detect_cap(std::span<const ChannelLabel> labels) {
  constexpr std::array caps{Montage::biosemi16,   Montage::biosemi32,  Montage::biosemi64,  Montage::biosemi128,
                            Montage::biosemi160,  Montage::biosemi256, Montage::hydrocel32, Montage::hydrocel64,
                            Montage::hydrocel128, Montage::hydrocel256};
  CapMatch match{detect_scheme(labels)};
  if (match.scheme == WireScheme::none) return match;
  std::vector<std::size_t> wire_indices;
  for (const auto& label : labels) {
    if (const auto index = parse_wire_index(label.electrode, match.scheme)) wire_indices.push_back(*index);
  }
  const auto max_wire_index = std::ranges::max(wire_indices);
  for (const auto montage : caps) {
    const auto& layout = get_cap_layout(montage);
    const auto wire_count = layout.electrodes.size() + (layout.scheme == WireScheme::egi ? 1 : 0);
    if (layout.scheme == match.scheme && max_wire_index < wire_count) match.candidates.push_back(montage);
  }
  if (match.candidates.empty()) return match;
  const auto smallest_cap = match.candidates.front();
  if (has_cap_coverage(wire_indices, smallest_cap, match.candidates.size() == 1) && !has_site_names(smallest_cap))
    match.montage = smallest_cap;
  return match;
}

CapMatch match_cap(std::span<const ChannelLabel> labels, Montage montage) {
  const auto scheme = get_cap_layout(montage).scheme;
  const auto wire_count =
      std::ranges::count_if(labels, [&](const ChannelLabel& label) { return is_wire_label(label.electrode, scheme); });
  if (wire_count > count_site_labels(labels) && (!has_site_names(montage) || count_wire_labels(labels, scheme) > 0)) {
    return {scheme, montage, {montage}};
  }
  if (scheme == WireScheme::none) return {};
  // The labels are not wires of `montage`, but they may be wires of another cap, and must then not be read as 10-05
  // sites.
  auto match = detect_cap(labels);
  match.montage.reset();
  return match;
}

}  // namespace spikestudy
