#include "distributions.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace spikestudy {
namespace {

/// By default, Boost computes in long double, which is several times slower.
constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> double_precision;

}  // namespace

double compute_normal_upper_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double compute_chi_square_upper_tail(double chi2, double df) {
  if (!std::isfinite(chi2) || !(df > 0)) return undefined_value;
  return boost::math::gamma_q(df / 2, std::max(chi2, 0.0) / 2);
}

double compute_f_upper_tail(double f, double df1, double df2) {
  if (std::isnan(f) || !(df1 > 0) || !(df2 > 0)) return undefined_value;
  const double scaled_f = df1 * f;
  // Use the form with the smaller argument, to avoid loss of precision.
  return scaled_f > df2 ? boost::math::ibeta(df2 / 2, df1 / 2, df2 / (df2 + scaled_f), double_precision)
                        : boost::math::ibetac(df1 / 2, df2 / 2, scaled_f / (df2 + scaled_f), double_precision);
}

double compute_t_two_sided_p(double t, double df) { return compute_f_upper_tail(t * t, 1, df); }

double compute_f_critical_value_95(double df1, double df2) {
  if (!(df1 > 0) || !(df2 > 0)) return undefined_value;
  double complement = 0;
  const double x = boost::math::ibeta_inv(df2 / 2, df1 / 2, 0.05, &complement, double_precision);
  return df2 * complement / x / df1;
}

double compute_t_critical_value_95(double df) { return std::sqrt(compute_f_critical_value_95(1, df)); }

ConfidenceInterval compute_t_interval(double estimate, double se, double df) {
  const double margin = compute_t_critical_value_95(df) * se;
  return {estimate - margin, estimate + margin};
}

}  // namespace spikestudy
