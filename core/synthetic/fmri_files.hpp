#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>

#include "spikestudy/signal/signal.hpp"

namespace spikestudy::synthetic {

inline constexpr double repetition_time_s = 0.5;
inline constexpr std::size_t second_stimulus_volume = 16;
inline constexpr std::size_t max_nifti_volume_count = 32767;  ///< The header field is a signed 16-bit integer.
inline constexpr std::array<int, 3> scan_dimensions{64, 64, 8};
inline constexpr std::array<double, 3> voxel_size_mm{3.125, 3.125, 5};

/// Zero-based indices within `scan_dimensions`.
using Voxel = std::array<int, 3>;

struct Trial {
  std::size_t number;  ///< One-based.
  int condition;       ///< The StarPlus code: 0 ignore, 1 rest, 2 affirmative sentence, 3 negated sentence.
  bool is_picture_first;
  std::size_t volume_count;

  bool has_stimuli() const { return condition >= 2; }
};

// Below, `signal` has one channel per voxel, in percent signal change, with the trials concatenated in time.

void write_starplus(const std::filesystem::path& path, const std::string& subject, std::span<const Voxel> voxels,
                    std::span<const Trial> trials, const Signal& signal);

/// NIfTI images cover the bounding box of `voxels`. Other voxels in the box are 0.
void write_nifti_run(const std::filesystem::path& path, std::span<const Voxel> voxels, const Signal& signal);
void write_nifti_mask(const std::filesystem::path& path, std::span<const Voxel> voxels);

/// Writes a BIDS events table with the events that the StarPlus reader would return for `trials`.
void write_events(const std::filesystem::path& path, std::span<const Trial> trials);

}  // namespace spikestudy::synthetic
