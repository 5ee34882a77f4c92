#pragma once

#include <span>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

/// Returns the sum of (x[i] - mean of x) * (y[i] - mean of y).
double sum_centered_products(std::span<const double> x, std::span<const double> y);

/// Returns NaN if `x` or `y` is constant.
double compute_pearson_r(std::span<const double> x, std::span<const double> y);

/// Returns the magnitude below which a difference between sums of `values` is treated as rounding error.
double compute_rounding_tolerance(std::span<const double> values);

}  // namespace spikestudy
