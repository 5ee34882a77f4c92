#include "spikestudy/statistics/max_f_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "between_model.hpp"
#include "cluster_finder.hpp"
#include "distributions.hpp"
#include "effect_model.hpp"
#include "factor_grid.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/statistics/permutation.hpp"
#include "subject_means.hpp"
#include "terms.hpp"

namespace spikestudy {
namespace {

struct EffectTerms {
  std::string name;
  Term between_term = 0;
  Term within_term = 0;
};

std::vector<EffectTerms> list_effects(const AnovaDesign& design, bool tests_mean) {
  std::vector<EffectTerms> effects;
  for (const Term within_term : list_terms(design.within_factors.size())) {
    for (const Term between_term : list_terms(design.between_factors.size())) {
      const auto between_name = append_term_name("", between_term, design.between_factors);
      effects.push_back(
          {append_term_name(between_name, within_term, design.within_factors), between_term, within_term});
    }
  }
  effects.erase(effects.begin());
  if (tests_mean) effects.push_back({mean_effect_name});
  return effects;
}

/// The variables of a complete design, sorted by group, subject and cell.
struct FactorialData {
  LongTable layout;
  std::vector<std::span<const double>> values;  ///< One entry for each row of `layout`.
  BetweenModel between_model;
  std::vector<std::size_t> within_level_counts;
};

FactorialData sort_by_design(LongTable layout, std::span<const std::span<const double>> values,
                             const AnovaDesign& design) {
  // Each subject and cell has one row, so its mean is the index of that row.
  for (std::size_t row = 0; row < layout.rows.size(); ++row) layout.rows[row].value = static_cast<double>(row);
  const auto purpose = design.has_factors() ? AnalysisPurpose::hypothesis_test : AnalysisPurpose::descriptive;
  const auto means = compute_subject_means(layout, design, {}, purpose);
  FactorialData data{means.table,
                     {},
                     BetweenModel(means, design.between_factors),
                     FactorGrid(means.table, design.within_factors).get_level_counts()};
  for (const auto& row : means.table.rows) data.values.push_back(values[static_cast<std::size_t>(row.value)]);
  return data;
}

/// Each factor of the effect must have two levels.
std::string format_contrast(const FactorialData& data, const AnovaDesign& design, const EffectTerms& terms) {
  std::vector<std::string> differences;
  const auto add_differences = [&](Term term, const std::vector<std::string>& factors) {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (!has_factor(term, i)) continue;
      const auto levels = data.layout.list_levels(factors[i]);
      differences.push_back(fmt::format("{} - {}", levels[1], levels[0]));
    }
  };
  add_differences(terms.between_term, design.between_factors);
  add_differences(terms.within_term, design.within_factors);
  if (differences.size() > 1) return fmt::format("({})", fmt::join(differences, ") x ("));
  return differences.empty() ? "" : differences.front();
}

/// Permutes the levels of each factor of `term` in one subject's scores of make_permutable_term_contrasts().
void permute_levels(Term term, const std::vector<std::size_t>& level_counts, Random& random, double& sign,
                    std::vector<std::size_t>& score_order) {
  std::size_t stride = score_order.size();
  for (std::size_t factor_index = 0; factor_index < level_counts.size(); ++factor_index) {
    if (!has_factor(term, factor_index)) continue;
    const std::size_t level_count = level_counts[factor_index];
    const auto level_order = random.draw_permutation(level_count);
    if (level_count == 2) {
      if (level_order.front() != 0) sign = -sign;
      continue;
    }
    stride /= level_count;
    for (auto& score : score_order) {
      const std::size_t level = score / stride % level_count;
      score = score - level * stride + level_order[level] * stride;
    }
  }
}

/// The maxima over the variables in each arrangement of one resampling scheme.
struct NullDistribution {
  std::vector<double> max_eta2;
  std::vector<double> max_masses;
};

/// Returns the largest p value of any scheme, so that the assumptions of one scheme suffice.
double compute_largest_p(double statistic, std::span<const NullDistribution> distributions,
                         std::vector<double> NullDistribution::* maxima) {
  double p = 0;
  for (const auto& distribution : distributions)
    p = std::max(p, compute_permutation_p(statistic, distribution.*maxima));
  return p;
}

/// Tests one effect for all variables.
class EffectTester {
 public:
  EffectTester(const FactorialData& data, const EffectTerms& terms, const Adjacency& adjacency)
      : data_(data),
        terms_(terms),
        subject_count_(data.between_model.get_basis().rows()),
        group_contrasts_(data.between_model.make_factor_contrasts(terms.between_term)),
        cell_contrasts_(make_permutable_term_contrasts(terms.within_term, data.within_level_counts)),
        model_(data.values, data.between_model.get_basis(), data.between_model.make_hypothesis_basis(group_contrasts_),
               cell_contrasts_),
        effect_(make_untested_effect()),
        cluster_finder_(adjacency, effect_) {}

  MaxFEffect run_tests(const Random& random) && {
    const auto distributions = resample_maxima(random);
    effect_.arrangement_count = distributions.front().max_eta2.size();
    const auto df1 = static_cast<double>(effect_.df1);
    const auto df2 = static_cast<double>(effect_.df2);
    const auto observed_eta2 = model_.compute_signed_eta2(model_.make_identity_arrangement());
    for (const double eta2 : observed_eta2) {
      report_progress();
      auto& test = effect_.tests.emplace_back();
      if (std::isnan(eta2)) continue;
      test.f = convert_eta2_to_f(eta2, df1, df2);
      test.p = compute_f_upper_tail(test.f, df1, df2);
      test.p_max = compute_largest_p(std::abs(eta2), distributions, &NullDistribution::max_eta2);
    }
    effect_.clusters = cluster_finder_.find_clusters(observed_eta2);
    for (std::size_t cluster_index = 0; cluster_index < effect_.clusters.size(); ++cluster_index) {
      auto& cluster = effect_.clusters[cluster_index];
      cluster.p = compute_largest_p(cluster.mass, distributions, &NullDistribution::max_masses);
      for (const auto variable : cluster.variable_indices) effect_.tests[variable].cluster_index = cluster_index;
    }
    if (effect_.df1 == 1) estimate_contrast();
    return std::move(effect_);
  }

 private:
  MaxFEffect make_untested_effect() const {
    std::size_t within_df = 1;
    for (std::size_t i = 0; i < data_.within_level_counts.size(); ++i)
      within_df *= has_factor(terms_.within_term, i) ? data_.within_level_counts[i] - 1 : 1;
    MaxFEffect effect{.name = terms_.name,
                      .df1 = within_df * group_contrasts_.cols(),
                      .df2 = within_df * data_.between_model.get_error_df()};
    effect.threshold_f = compute_f_critical_value_95(static_cast<double>(effect.df1), static_cast<double>(effect.df2));
    return effect;
  }

  /// Evaluates `count` arrangements, each of which `rearrange(arrangement, index)` makes from the previous one.
  template <class Rearrange>
  NullDistribution compute_maxima(std::size_t count, const Rearrange& rearrange) {
    auto arrangement = model_.make_identity_arrangement();
    NullDistribution distribution;
    for (std::size_t index = 0; index < count; ++index) {
      report_progress();
      rearrange(arrangement, index);
      const auto signed_eta2 = model_.compute_signed_eta2(arrangement);
      double maximum = 0;
      // std::max() returns its first argument if the second is NaN.
      for (const double eta2 : signed_eta2) maximum = std::max(maximum, std::abs(eta2));
      distribution.max_eta2.push_back(maximum);
      distribution.max_masses.push_back(cluster_finder_.find_max_mass(signed_eta2));
    }
    return distribution;
  }

  /// Returns the null distribution under sign flips, which allow unequal variances, followed by that under
  /// permutations, which allow skewed values, if the effect has any that are not sign flips.
  std::vector<NullDistribution> resample_maxima(Random random) {
    // Flipping all signs changes no F, so an enumeration leaves the last subject as it is.
    const bool is_enumerated = subject_count_ <= static_cast<std::size_t>(std::bit_width(max_arrangement_count + 1));
    const auto flip_signs = [&](Arrangement& arrangement, std::size_t index) {
      for (std::size_t subject = 0; subject < subject_count_; ++subject) {
        const auto bits = is_enumerated ? (index + 1) >> subject : random.draw_bits();
        arrangement.signs[subject] = (bits & 1) != 0 ? -1 : 1;
      }
    };
    const auto permute_subjects = [&](Arrangement& arrangement, std::size_t /*index*/) {
      random.shuffle(arrangement.design_rows);
    };
    const auto permute_cells = [&](Arrangement& arrangement, std::size_t /*index*/) {
      for (std::size_t subject = 0; subject < subject_count_; ++subject) {
        permute_levels(terms_.within_term, data_.within_level_counts, random, arrangement.signs[subject],
                       arrangement.score_orders[subject]);
      }
    };
    std::vector<NullDistribution> distributions;
    distributions.push_back(compute_maxima(
        is_enumerated ? (std::size_t{1} << (subject_count_ - 1)) - 1 : max_arrangement_count, flip_signs));
    if (terms_.between_term != 0) {
      distributions.push_back(compute_maxima(max_arrangement_count, permute_subjects));
    } else if (cell_contrasts_.cols() > 1) {
      distributions.push_back(compute_maxima(max_arrangement_count, permute_cells));
    }
    return distributions;
  }

  /// Sets each estimate to the difference between the second and the first level of each factor of the effect, averaged
  /// over the levels of the other factors. Groups count equally, whatever their size.
  void estimate_contrast() {
    const std::size_t cell_count = cell_contrasts_.rows();
    const double scale = std::pow(-2, std::popcount(terms_.between_term) + std::popcount(terms_.within_term)) /
                         std::sqrt(static_cast<double>(cell_count * data_.between_model.get_groups().size()));
    const auto subject_weights = data_.between_model.compute_subject_weights(group_contrasts_);
    for (auto& test : effect_.tests) test.estimate = 0;
    for (std::size_t row = 0; row < data_.values.size(); ++row) {
      const double weight = scale * subject_weights(row / cell_count) * cell_contrasts_(row % cell_count, 0);
      for (std::size_t variable = 0; variable < effect_.tests.size(); ++variable)
        effect_.tests[variable].estimate += weight * data_.values[row][variable];
    }
  }

  const FactorialData& data_;
  const EffectTerms& terms_;
  std::size_t subject_count_;
  Eigen::MatrixXd group_contrasts_;
  Eigen::MatrixXd cell_contrasts_;
  EffectModel model_;
  MaxFEffect effect_;
  ClusterFinder cluster_finder_;
};

}  // namespace

std::vector<std::string> list_effect_names(const AnovaDesign& design, bool tests_mean) {
  std::vector<std::string> names;
  for (auto& effect : list_effects(design, tests_mean)) names.push_back(std::move(effect.name));
  return names;
}

void check_max_f_design(const LongTable& layout, const AnovaDesign& design) {
  sort_by_design(layout, std::vector<std::span<const double>>(layout.rows.size()), design);
}

std::vector<MaxFEffect> run_max_f_tests(LongTable layout, std::span<const std::span<const double>> values,
                                        const AnovaDesign& design, const MaxFOptions& options, const Random& random) {
  const auto data = sort_by_design(std::move(layout), values, design);
  std::vector<MaxFEffect> effects;
  for (const auto& terms : list_effects(design, options.tests_mean)) {
    auto& effect = effects.emplace_back(EffectTester(data, terms, options.adjacency)
                                            .run_tests(random.fork(terms.between_term).fork(terms.within_term)));
    if (effect.df1 == 1) effect.contrast = format_contrast(data, design, terms);
  }
  return effects;
}

}  // namespace spikestudy
