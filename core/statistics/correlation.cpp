#include "spikestudy/statistics/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "distributions.hpp"
#include "moments.hpp"

namespace spikestudy {
namespace {

using Values = std::vector<double>;

// The sample sizes at which R's cor.test changes its method.
constexpr std::size_t max_exact_kendall_n = 49;
constexpr std::size_t max_exact_spearman_n = 9;
constexpr std::size_t max_edgeworth_n = 1290;

double to_two_sided_p(double smaller_tail) { return std::min(2 * smaller_tail, 1.0); }

double compute_correlation_t(double r, double df) { return df > 0 ? r * std::sqrt(df / (1 - r * r)) : undefined_value; }

/// Tie corrections: sums over the groups of equal values, where t is the size of a group.
struct TieCounts {
  double pair_count = 0;    ///< t (t - 1)
  double triple_count = 0;  ///< t (t - 1) (t - 2)

  explicit TieCounts(const Values& values) {
    std::map<double, double> group_sizes;
    for (const double value : values) ++group_sizes[value];
    for (const auto& [value, t] : group_sizes) {
      pair_count += t * (t - 1);
      triple_count += t * (t - 1) * (t - 2);
    }
  }
};

/// Returns ranks from 1. Tied values get the mean of their ranks.
Values compute_ranks(const Values& values) {
  Values sorted_values = values;
  std::ranges::sort(sorted_values);
  Values ranks;
  for (const double value : values) {
    const auto tied_range = std::ranges::equal_range(sorted_values, value);
    ranks.push_back(static_cast<double>(tied_range.begin() - sorted_values.begin()) +
                    static_cast<double>(tied_range.size() + 1) / 2);
  }
  return ranks;
}

/// Returns the probability that a random permutation of `n` items has at most `max_inversion_count` inversions.
double compute_inversions_lower_tail(std::size_t n, std::size_t max_inversion_count) {
  Values probabilities(max_inversion_count + 1);
  probabilities[0] = 1;
  for (std::size_t item_count = 2; item_count <= n; ++item_count) {
    Values next_probabilities(max_inversion_count + 1);
    for (std::size_t inversion_count = 0; inversion_count <= max_inversion_count; ++inversion_count) {
      for (std::size_t added_count = 0; added_count < item_count && added_count <= inversion_count; ++added_count)
        next_probabilities[inversion_count] += probabilities[inversion_count - added_count];
      next_probabilities[inversion_count] /= static_cast<double>(item_count);
    }
    probabilities = std::move(next_probabilities);
  }
  return std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
}

void add_kendall_test(Correlation& result, const Values& x, const Values& y) {
  const auto compare_values = [](double a, double b) { return static_cast<int>(a > b) - static_cast<int>(a < b); };
  double score = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) score += compare_values(x[i], x[j]) * compare_values(y[i], y[j]);
  }
  const TieCounts x_ties(x);
  const TieCounts y_ties(y);
  const auto n = static_cast<double>(result.n);
  const double pair_count = n * (n - 1);
  const bool is_exact = x_ties.pair_count + y_ties.pair_count == 0 && result.n <= max_exact_kendall_n;
  result.statistic_name = is_exact ? "T" : "z";
  result.p_method = is_exact ? "exact" : "normal";
  if (x_ties.pair_count == pair_count || y_ties.pair_count == pair_count) return;

  const double untied_pair_product = (pair_count - x_ties.pair_count) * (pair_count - y_ties.pair_count);
  const double triple_count = pair_count * (n - 2);
  const double variance =
      untied_pair_product / (2 * pair_count) +
      (n > 2 ? (triple_count - x_ties.triple_count) * (triple_count - y_ties.triple_count) / (9 * triple_count) : 0);
  result.estimate = 2 * score / std::sqrt(untied_pair_product);
  result.statistic = score / std::sqrt(variance);
  result.p = result.p_asymptotic = to_two_sided_p(compute_normal_upper_tail(std::abs(result.statistic)));
  if (!is_exact) return;
  result.statistic = pair_count / 4 + score / 2;
  result.p = to_two_sided_p(
      compute_inversions_lower_tail(result.n, static_cast<std::size_t>(pair_count / 4 - std::abs(score) / 2)));
}

/// Returns the probability that the squared rank differences of a random permutation of `n` items sum to at least `s`.
double compute_spearman_exact_tail(std::size_t n, double s) {
  std::vector<int> permutation(n);
  std::iota(permutation.begin(), permutation.end(), 0);
  double tail_count = 0;
  double permutation_count = 0;
  do {
    int sum = 0;
    for (int i = 0; i < std::ssize(permutation); ++i) sum += (permutation[i] - i) * (permutation[i] - i);
    if (sum >= s) ++tail_count;
    ++permutation_count;
  } while (std::ranges::next_permutation(permutation).found);
  return tail_count / permutation_count;
}

/// Approximates compute_spearman_exact_tail() by the Edgeworth series of Best and Roberts (1975), algorithm AS 89.
double compute_spearman_edgeworth_tail(double n, double s) {
  const double b = 1 / n;
  const double x = (6 * (s - 1) / (n * (n * n - 1)) - 1) * std::sqrt(n - 1);
  const double y = x * x;
  const double high_order_terms = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y));
  const double series =
      0.2274 + b * (0.2531 + 0.1745 * b) + y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * high_order_terms);
  // The series is negative in the extreme tail, so bound it below by 1 / n!, the probability of one permutation.
  return std::max(compute_normal_upper_tail(x) + x * b * series * std::exp(-y / 2), std::exp(-std::lgamma(n + 1)));
}

void add_spearman_test(Correlation& result, const Values& x, const Values& y) {
  const auto n = static_cast<double>(result.n);
  const double mean_s = n * (n * n - 1) / 6;
  result.estimate = compute_pearson_r(compute_ranks(x), compute_ranks(y));
  result.statistic_name = "S";
  result.statistic = mean_s * (1 - result.estimate);
  result.p = result.p_asymptotic = compute_t_two_sided_p(compute_correlation_t(result.estimate, n - 2), n - 2);
  result.p_method = "t";
  if (std::isnan(result.estimate) || TieCounts(x).pair_count + TieCounts(y).pair_count > 0 ||
      result.n > max_edgeworth_n)
    return;

  // S is symmetric about its mean, so the upper tail is used for both signs.
  const double upper_s = std::round(mean_s * (1 + std::abs(result.estimate)));
  const bool is_exact = result.n <= max_exact_spearman_n;
  result.p_method = is_exact ? "exact" : "edgeworth";
  result.p = to_two_sided_p(is_exact ? compute_spearman_exact_tail(result.n, upper_s)
                                     : compute_spearman_edgeworth_tail(n, upper_s));
}

void add_pearson_test(Correlation& result, const Values& x, const Values& y) {
  result.estimate = compute_pearson_r(x, y);
  result.statistic_name = "t";
  result.p_method = "t";
  if (result.n < 3) return;
  result.df = static_cast<double>(result.n - 2);
  result.statistic = compute_correlation_t(result.estimate, result.df);
  result.p = compute_t_two_sided_p(result.statistic, result.df);
  if (result.n < 4) return;
  const double z = std::atanh(result.estimate);
  const double margin = normal_critical_value / std::sqrt(result.df - 1);
  result.ci95 = {std::tanh(z - margin), std::tanh(z + margin)};
}

}  // namespace

Correlation compute_correlation(std::span<const double> x, std::span<const double> y, CorrelationMethod method) {
  if (x.size() != y.size()) throw std::invalid_argument("cannot compute a correlation: x and y differ in length");
  Values complete_x;
  Values complete_y;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isnan(x[i]) || std::isnan(y[i])) continue;
    complete_x.push_back(x[i]);
    complete_y.push_back(y[i]);
  }
  Correlation result{.method = method, .n = complete_x.size()};
  if (method == CorrelationMethod::kendall) add_kendall_test(result, complete_x, complete_y);
  if (method == CorrelationMethod::spearman) add_spearman_test(result, complete_x, complete_y);
  if (method == CorrelationMethod::pearson) add_pearson_test(result, complete_x, complete_y);
  return result;
}

}  // namespace spikestudy
