#include "binary_swarm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

// Velocities are log odds in fixed point.
constexpr int velocity_scale = 128;
constexpr std::size_t logistic_quantile_count = 1 << 12;

/// Rounding makes the table independent of the last bits of std::log.
std::array<int, logistic_quantile_count> make_logistic_quantiles() {
  std::array<int, logistic_quantile_count> quantiles{};
  for (std::size_t i = 0; i < quantiles.size(); ++i) {
    const double probability = (static_cast<double>(i) + 0.5) / logistic_quantile_count;
    quantiles[i] = static_cast<int>(std::lround(velocity_scale * std::log(probability / (1 - probability))));
  }
  return quantiles;
}

struct Particle {
  std::vector<std::uint8_t> position;  ///< 1 for each selected index.
  std::vector<int> velocity;
  std::vector<std::uint8_t> best_position;
  double best_fitness = -std::numeric_limits<double>::infinity();
};

class BinarySwarm {
 public:
  BinarySwarm(std::size_t dimension, const std::function<double(const IndexSubset&)>& compute_fitness, Random random)
      : compute_fitness_(compute_fitness),
        random_(random),
        // About ln(dimension), so that a converged particle still changes about one index per iteration.
        max_velocity_(velocity_scale * static_cast<int>(std::bit_width(dimension)) * 6 / 10),
        priorities_(dimension) {}

  Particle make_particle(const IndexSubset& subset) {
    Particle particle{std::vector<std::uint8_t>(priorities_.size()), std::vector(priorities_.size(), -max_velocity_)};
    for (const auto index : subset) {
      particle.position[index] = 1;
      particle.velocity[index] = max_velocity_;
    }
    subset_ = subset;
    evaluate_position(particle);
    return particle;
  }

  void move_particle(Particle& particle) {
    static const auto logistic_quantiles = make_logistic_quantiles();
    const auto dimension = priorities_.size();
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < dimension; ++i) {
      // Each index takes 32 bits: 8 for each of two accelerations in [0, 2), and 12 for a logistic variate.
      bits = i % 2 == 0 ? random_.draw_bits() : bits >> 32;
      const int acceleration = static_cast<int>(bits & 255) * (particle.best_position[i] - particle.position[i]) +
                               static_cast<int>(bits >> 8 & 255) * (best_position_[i] - particle.position[i]);
      particle.velocity[i] = std::clamp(particle.velocity[i] + acceleration, -max_velocity_, max_velocity_);
      // With a threshold of 0, the bit would be set with the probability sigmoid(velocity). The index breaks ties.
      const std::int64_t log_odds = particle.velocity[i] + logistic_quantiles[(bits >> 16) % logistic_quantile_count];
      priorities_[i] = log_odds * std::ssize(priorities_) - static_cast<std::int64_t>(i);
    }
    const auto threshold = find_threshold(subset_.size());
    subset_.clear();
    for (std::size_t i = 0; i < dimension; ++i) {
      particle.position[i] = priorities_[i] >= threshold ? 1 : 0;
      if (priorities_[i] >= threshold) subset_.push_back(i);
    }
    evaluate_position(particle);
  }

  const IndexSubset& get_best_subset() const { return best_subset_; }

 private:
  /// Returns the lowest of the `count` highest priorities.
  std::int64_t find_threshold(std::size_t count) {
    ranked_priorities_ = priorities_;
    const auto threshold = ranked_priorities_.end() - static_cast<std::ptrdiff_t>(count);
    std::ranges::nth_element(ranked_priorities_, threshold);
    return *threshold;
  }

  /// `subset_` must correspond to `particle.position`.
  void evaluate_position(Particle& particle) {
    const double fitness = compute_fitness_(subset_);
    if (fitness <= particle.best_fitness) return;
    particle.best_fitness = fitness;
    particle.best_position = particle.position;
    if (fitness <= best_fitness_) return;
    best_fitness_ = fitness;
    best_position_ = particle.position;
    best_subset_ = subset_;
  }

  const std::function<double(const IndexSubset&)>& compute_fitness_;
  Random random_;
  int max_velocity_;
  std::vector<std::int64_t> priorities_;
  std::vector<std::int64_t> ranked_priorities_;
  IndexSubset subset_;
  IndexSubset best_subset_;
  std::vector<std::uint8_t> best_position_;
  double best_fitness_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

IndexSubset maximize_subset_fitness(std::size_t dimension, std::span<const IndexSubset> initial_subsets,
                                    std::size_t iteration_count,
                                    const std::function<double(const IndexSubset&)>& compute_fitness, Random random) {
  BinarySwarm swarm(dimension, compute_fitness, random);
  std::vector<Particle> particles;
  for (const auto& subset : initial_subsets) particles.push_back(swarm.make_particle(subset));
  for (std::size_t iteration = 0; iteration < iteration_count; ++iteration) {
    for (auto& particle : particles) swarm.move_particle(particle);
    report_progress();
  }
  return swarm.get_best_subset();
}

}  // namespace spikestudy
