#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spikestudy/geometry/geometry.hpp"

namespace spikestudy {

struct Electrode {
  std::string name;
  Position position;
  /// Whether `name` denotes a 10-05 site, spelled as in "Fp1" or "FCz". False for the hardware channel label "C3" of a
  /// BioSemi cap.
  bool is_standard_site = false;
};

/// Returns all scalp sites of the 10-05 system, plus CB1 and CB2, without duplicates.
const std::vector<Electrode>& get_scalp_electrodes();

/// Returns the electrode name in `label`, in lower case and modern nomenclature, without type prefix, reference or
/// padding: "EEG A1-Ref" gives "a1", "Fc5." gives "fc5", and "T3" gives "t7".
std::string normalize_channel_name(std::string_view label);

/// Returns the scalp electrode that `label` names, or std::nullopt for ear and mastoid sites, ECG, EOG and unknown
/// names.
std::optional<Electrode> find_electrode(std::string_view label);

}  // namespace spikestudy
