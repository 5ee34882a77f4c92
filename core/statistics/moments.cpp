#include "moments.hpp"

#include <algorithm>
#include <cmath>

namespace spikestudy {

double sum_centered_products(std::span<const double> x, std::span<const double> y) {
  const double mean_x = compute_mean(x);
  const double mean_y = compute_mean(y);
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - mean_x) * (y[i] - mean_y);
  return sum;
}

double compute_pearson_r(std::span<const double> x, std::span<const double> y) {
  const double scale = std::sqrt(sum_centered_products(x, x) * sum_centered_products(y, y));
  return scale > 0 ? std::clamp(sum_centered_products(x, y) / scale, -1.0, 1.0) : undefined_value;
}

double compute_rounding_tolerance(std::span<const double> values) {
  double max_magnitude = 0;
  for (const double value : values) max_magnitude = std::max(max_magnitude, std::abs(value));
  return 16 * std::numeric_limits<double>::epsilon() * max_magnitude;
}

}  // namespace spikestudy
