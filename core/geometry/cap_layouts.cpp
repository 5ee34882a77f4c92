// The manufacturers' electrode positions, fitted to the scalp of the 10-05 montage.

#include <map>

#include "spikestudy/geometry/montage.hpp"
#include "spikestudy/geometry/scalp_fit.hpp"

namespace spikestudy {
namespace {

struct CapRow {
  std::string_view name;
  double x, y, z;
};
using CapTable = std::span<const CapRow>;

constexpr CapRow biosemi16_table[] = {
#include "caps/biosemi16.inc"
};
constexpr CapRow biosemi32_table[] = {
#include "caps/biosemi32.inc"
};
constexpr CapRow biosemi64_table[] = {
#include "caps/biosemi64.inc"
};
constexpr CapRow biosemi128_table[] = {
#include "caps/biosemi128.inc"
};
constexpr CapRow biosemi160_table[] = {
#include "caps/biosemi160.inc"
};
constexpr CapRow biosemi256_table[] = {
#include "caps/biosemi256.inc"
};
constexpr CapRow hydrocel32_table[] = {
#include "caps/GSN-HydroCel-32.inc"
};
constexpr CapRow hydrocel64_table[] = {
#include "caps/GSN-HydroCel-65_1.0.inc"
};
constexpr CapRow hydrocel128_table[] = {
#include "caps/GSN-HydroCel-129.inc"
};
constexpr CapRow hydrocel256_table[] = {
#include "caps/GSN-HydroCel-257.inc"
};

/// The numbers of the HydroCel electrodes that EGI gives as equivalents of `hydrocel_sites`, in that order.
using SiteNumbers = std::array<std::size_t, 18>;
constexpr std::array hydrocel_sites{"Fp1", "Fp2", "F7", "F8", "F3", "F4", "T7", "T8", "C3",
                                    "C4",  "P7",  "P8", "P3", "P4", "O1", "O2", "Fz", "Pz"};
constexpr SiteNumbers hydrocel32_numbers{1, 2, 11, 12, 3, 4, 13, 14, 5, 6, 15, 16, 7, 8, 9, 10, 17, 19};
constexpr SiteNumbers hydrocel64_numbers{10, 5, 18, 58, 12, 60, 24, 52, 20, 50, 30, 44, 28, 42, 35, 39, 6, 34};
constexpr SiteNumbers hydrocel128_numbers{22, 9, 33, 122, 24, 124, 45, 108, 36, 104, 58, 96, 52, 92, 70, 83, 11, 62};
constexpr SiteNumbers hydrocel256_numbers{37,  18, 47,  2,  36,  224, 69,  202, 59,
                                          183, 96, 170, 87, 153, 116, 150, 21,  101};

Landmark make_landmark(const CapRow& row, std::string_view site) {
  return {{row.x, row.y, row.z}, find_electrode(site).value().position};
}

CapLayout fit_cap(WireScheme scheme, CapTable table, std::span<const Landmark> landmarks) {
  std::vector<Position> points;
  for (const auto& row : table) points.push_back({row.x, row.y, row.z});
  const auto positions = fit_to_scalp_by_landmarks(points, landmarks).value();
  CapLayout layout{scheme};
  for (std::size_t index = 0; index < table.size(); ++index) {
    layout.electrodes.push_back({std::string(table[index].name), positions[index]});
  }
  return layout;
}

CapLayout make_named_biosemi_layout(CapTable table) {
  CapLayout layout{WireScheme::biosemi};
  for (const auto& row : table) layout.electrodes.push_back(find_electrode(row.name).value());
  return layout;
}

/// All BioSemi caps lie on the same sphere, so the 10-05 sites of the 64-channel cap are the landmarks for each of
/// them.
CapLayout make_biosemi_layout(CapTable table) {
  std::vector<Landmark> landmarks;
  for (const auto& row : biosemi64_table) landmarks.push_back(make_landmark(row, row.name));
  return fit_cap(WireScheme::biosemi, table, landmarks);
}

/// The last row of `table` is the vertex, Cz.
CapLayout make_hydrocel_layout(CapTable table, const SiteNumbers& numbers) {
  std::vector landmarks{make_landmark(table.back(), "Cz")};
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    landmarks.push_back(make_landmark(table[numbers[index] - 1], hydrocel_sites[index]));
  }
  return fit_cap(WireScheme::egi, table.first(table.size() - 1), landmarks);
}

std::map<Montage, CapLayout> make_layouts() {
  std::map<Montage, CapLayout> layouts{
      {Montage::standard_1005, {}},
      {Montage::standard_1020, {}},
      {Montage::biosemi16, make_named_biosemi_layout(biosemi16_table)},
      {Montage::biosemi32, make_named_biosemi_layout(biosemi32_table)},
      {Montage::biosemi64, make_named_biosemi_layout(biosemi64_table)},
      {Montage::biosemi128, make_biosemi_layout(biosemi128_table)},
      {Montage::biosemi160, make_biosemi_layout(biosemi160_table)},
      {Montage::biosemi256, make_biosemi_layout(biosemi256_table)},
      {Montage::hydrocel32, make_hydrocel_layout(hydrocel32_table, hydrocel32_numbers)},
      {Montage::hydrocel64, make_hydrocel_layout(hydrocel64_table, hydrocel64_numbers)},
      {Montage::hydrocel128, make_hydrocel_layout(hydrocel128_table, hydrocel128_numbers)},
      {Montage::hydrocel256, make_hydrocel_layout(hydrocel256_table, hydrocel256_numbers)}};
  layouts[Montage::hydrocel65] = layouts.at(Montage::hydrocel64);
  layouts[Montage::hydrocel129] = layouts.at(Montage::hydrocel128);
  layouts[Montage::hydrocel257] = layouts.at(Montage::hydrocel256);
  return layouts;
}

}  // namespace

const CapLayout& get_cap_layout(Montage montage) {
  static const auto layouts = make_layouts();
  return layouts.at(montage);
}

}  // namespace spikestudy
