#pragma once

#include <optional>
#include <string_view>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {

enum class Hemisphere { left, right };
inline Choices choices(Hemisphere) { return {"left", "right"}; }

enum class Site { frontal, frontocentral, temporal, centroparietal, occipitoparietal };
inline Choices choices(Site) { return {"frontal", "frontocentral", "temporal", "centroparietal", "occipitoparietal"}; }

struct ScalpSite {
  Hemisphere hemisphere = Hemisphere::left;
  Site site = Site::frontal;

  bool operator==(const ScalpSite&) const = default;
};

/// Returns the site of the electrode whose Electrode::name is `name`, following Figure 5 of Doborjeh et al. (2020),
/// extended to the 10-05 system by the rule in docs/method/model.md. Returns std::nullopt for midline electrodes and
/// unknown names.
std::optional<ScalpSite> find_site_by_name(std::string_view name);

/// Returns std::nullopt for a midline electrode. For an electrode that is not a 10-05 site, the midline is 10 mm wide,
/// to allow for digitization error.
std::optional<Hemisphere> find_hemisphere(const Electrode& electrode);

/// Assigns a 10-05 electrode by its name, and any other electrode to the site of the nearest 10-05 electrode. Returns
/// std::nullopt for electrodes on the midline, the face or the neck.
std::optional<ScalpSite> find_scalp_site(const Electrode& electrode);

}  // namespace spikestudy
