#pragma once

// Each function returns NaN if an argument is NaN or the degrees of freedom are not positive.

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

/// The 0.975 quantile of the standard normal distribution.
inline constexpr double normal_critical_value = 1.959963984540054;

double compute_normal_upper_tail(double z);
double compute_chi_square_upper_tail(double chi2, double df);
double compute_f_upper_tail(double f, double df1, double df2);
double compute_t_two_sided_p(double t, double df);
/// Returns the 0.95 quantile of the F distribution.
double compute_f_critical_value_95(double df1, double df2);
/// Returns the 0.975 quantile of Student's t distribution.
double compute_t_critical_value_95(double df);
ConfidenceInterval compute_t_interval(double estimate, double se, double df);

}  // namespace spikestudy
