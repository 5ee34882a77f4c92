#include "cohort_plan.hpp"

#include <fmt/format.h>

#include <cmath>

#include "spikestudy/common/error.hpp"

namespace spikestudy::synthetic {

std::vector<std::size_t> resolve_counts(const std::vector<std::size_t>& requested_counts,
                                        const OrderedMap<std::size_t>& default_counts, const std::string& option_name) {
  if (requested_counts.size() == default_counts.size()) return requested_counts;
  std::vector<std::size_t> counts;
  std::string names;
  for (const auto& [name, count] : default_counts) {
    counts.push_back(requested_counts.empty() ? count : requested_counts.front());
    names += (names.empty() ? "" : ", ") + name;
  }
  if (requested_counts.size() > 1)
    throw InputError(option_name, fmt::format("requires one number, or one for each of: {}", names));
  return counts;
}

std::vector<SyntheticSubject> make_subjects(const CohortOptions& options,
                                            const OrderedMap<std::size_t>& default_group_sizes) {
  const auto counts = resolve_counts(options.subject_counts, default_group_sizes, "--people");
  const Random cohort_random = Random(options.seed).fork("synthetic").fork(get_enum_name(options.design));
  std::vector<SyntheticSubject> subjects;
  for (std::size_t g = 0; g < default_group_sizes.size(); ++g) {
    for (std::size_t i = 0; i < counts[g]; ++i) {
      subjects.push_back(
          {fmt::format("sub-{:02}", subjects.size() + 1), default_group_sizes[g].first, cohort_random.fork(g).fork(i)});
    }
  }
  return subjects;
}

double get_effect_size(const CohortOptions& options) {
  return options.effects == CohortEffects::planted ? options.effect_size : 0;
}

double draw_lognormal_gain(Random& random, double log_sd) { return std::exp(log_sd * random.draw_normal()); }

double evaluate_gaussian(double distance, double sd) { return std::exp(-distance * distance / (2 * sd * sd)); }

}  // namespace spikestudy::synthetic
