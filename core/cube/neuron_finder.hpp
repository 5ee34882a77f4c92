#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "spikestudy/geometry/geometry.hpp"

namespace spikestudy {

struct Neighbour {
  std::uint32_t neuron_index;
  double squared_distance_mm2;
};
using Neighbours = std::vector<Neighbour>;

/// A spatial index for radius and nearest-neighbour queries. Results are sorted by neuron index.
class NeuronFinder {
 public:
  explicit NeuronFinder(std::span<const Position> neurons) : match_buffer_(neurons.size()) {
    for (std::uint32_t i = 0; i < neurons.size(); ++i) entries_by_x_.emplace_back(neurons[i], i);
    std::ranges::stable_sort(entries_by_x_, {}, [](const Entry& entry) { return entry.first.x; });
    for (std::size_t first_index = 0; first_index < entries_by_x_.size(); first_index += bucket_size) {
      const auto entries =
          std::span(entries_by_x_).subspan(first_index, std::min(bucket_size, entries_by_x_.size() - first_index));
      const auto [min_y_entry, max_y_entry] =
          std::ranges::minmax(entries, {}, [](const Entry& entry) { return entry.first.y; });
      buckets_.push_back(
          {entries, entries.front().first.x, entries.back().first.x, min_y_entry.first.y, max_y_entry.first.y});
    }
  }

  Neighbours find_within_radius(const Position point, double radius_mm) {
    const auto buckets_end = std::ranges::upper_bound(buckets_, point.x + radius_mm, {}, &Bucket::min_x);
    std::size_t match_count = 0;
    for (auto bucket = std::ranges::lower_bound(buckets_, point.x - radius_mm, {}, &Bucket::max_x);
         bucket < buckets_end; ++bucket) {
      if (bucket->min_y - point.y > radius_mm || point.y - bucket->max_y > radius_mm) continue;
      for (const auto& [position, neuron_index] : bucket->entries) {
        const double squared_distance_mm2 = compute_squared_distance(position, point);
        match_buffer_[match_count] = {neuron_index, squared_distance_mm2};
        match_count += squared_distance_mm2 <= radius_mm * radius_mm;  // Avoids an unpredictable branch.
      }
    }
    Neighbours neighbours(match_buffer_.data(), match_buffer_.data() + match_count);
    if (!std::ranges::is_sorted(neighbours, {}, &Neighbour::neuron_index))
      std::ranges::sort(neighbours, {}, &Neighbour::neuron_index);
    return neighbours;
  }

  /// Returns the `count` neurons nearest to `point`, and any that tie with the farthest of them. `count` must be from 1
  /// to the number of neurons.
  Neighbours find_nearest(const Position& point, std::size_t count) {
    Neighbours neighbours;
    for (double radius_mm = 25; neighbours.size() < count; radius_mm *= 1.5)
      neighbours = find_within_radius(point, radius_mm);
    Neighbours ranked_neighbours = neighbours;
    const auto cutoff = ranked_neighbours.begin() + static_cast<std::ptrdiff_t>(count) - 1;
    std::ranges::nth_element(ranked_neighbours, cutoff, {}, &Neighbour::squared_distance_mm2);
    std::erase_if(neighbours, [&](const Neighbour& neighbour) {
      return neighbour.squared_distance_mm2 > cutoff->squared_distance_mm2;
    });
    return neighbours;
  }

 private:
  using Entry = std::pair<Position, std::uint32_t>;
  /// Consecutive elements of `entries_by_x_`, with their bounding box. On a grid they are also close in y, so a query
  /// can skip most buckets.
  struct Bucket {
    std::span<const Entry> entries;
    double min_x, max_x, min_y, max_y;
  };
  static constexpr std::size_t bucket_size = 16;

  std::vector<Entry> entries_by_x_;
  std::vector<Bucket> buckets_;
  Neighbours match_buffer_;  ///< Scratch buffer.
};

}  // namespace spikestudy
