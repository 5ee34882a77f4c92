#pragma once

#include "spikestudy/common/fields.hpp"
#include "spikestudy/geometry/channel_label.hpp"
#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {

enum class Montage {
  standard_1005,
  standard_1020,
  biosemi16,
  biosemi32,
  biosemi64,
  biosemi128,
  biosemi160,
  biosemi256,
  hydrocel32,
  hydrocel64,
  hydrocel65,
  hydrocel128,
  hydrocel129,
  hydrocel256,
  hydrocel257
};
/// The names are MNE-Python's.
inline Choices choices(Montage) {
  return {"standard_1005",       "standard_1020",    "biosemi16",        "biosemi32",        "biosemi64",
          "biosemi128",          "biosemi160",       "biosemi256",       "GSN-HydroCel-32",  "GSN-HydroCel-64_1.0",
          "GSN-HydroCel-65_1.0", "GSN-HydroCel-128", "GSN-HydroCel-129", "GSN-HydroCel-256", "GSN-HydroCel-257"};
}

/// The naming scheme of channel labels that identify a cap's wires: A1 to H32 for BioSemi, E1 to E257 for EGI, and any
/// letter followed by a number for an unknown cap.
enum class WireScheme { none, biosemi, egi, other };

/// The electrodes of a cap, in Talairach space.
struct CapLayout {
  WireScheme scheme = WireScheme::none;
  /// In the order of the wires. An electrode at a 10-05 site has that site's name, and any other its wire label.
  std::vector<Electrode> electrodes;

  /// Returns the electrode of the wire with the normalized `name`, if any. For an EGI net, the number after the last
  /// wire denotes the vertex, Cz.
  std::optional<Electrode> find_wire(const std::string& name) const;
};

/// Returns an empty layout for the standard montages, which have no wire labels.
const CapLayout& get_cap_layout(Montage montage);

/// Returns whether the normalized electrode `name` has the form of a wire label of `scheme`.
bool is_wire_label(const std::string& name, WireScheme scheme);

/// The cap that is inferred from the channel labels of one recording.
struct CapMatch {
  WireScheme scheme = WireScheme::none;
  std::optional<Montage> montage;   ///< Set if the labels are wire labels and determine the cap.
  std::vector<Montage> candidates;  ///< The caps that have all of the wire labels, smallest first.
};

/// Infers the wire scheme and, if it is unambiguous, the cap from `labels`.
CapMatch detect_cap(std::span<const ChannelLabel> labels);

/// As detect_cap(), for a `montage` that the user specifies. The scheme is `none` if the labels are 10-05 names.
CapMatch match_cap(std::span<const ChannelLabel> labels, Montage montage);

}  // namespace spikestudy
