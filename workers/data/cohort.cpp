#include "spikestudy/workers/cohort.hpp"

#include "spikestudy/common/text.hpp"

#include <algorithm>
#include <map>

namespace spikestudy {
namespace {

bool contains_word(std::string_view words, std::string_view name) {
  return name.find(' ') == std::string_view::npos &&
         words.find(" " + to_lowercase(name) + " ") != std::string_view::npos;
}

}  // namespace

std::vector<std::vector<CellContrast>> list_cell_contrasts(const Cohort& cohort) {
  std::vector<std::vector<CellContrast>> contrasts(cohort.cells.size());
  for (std::size_t factor_index = 0; factor_index < cohort.within_factors.size(); ++factor_index) {
    std::map<std::vector<std::string>, std::vector<std::size_t>> cells_by_other_levels;
    for (std::size_t cell_index = 0; cell_index < cohort.cells.size(); ++cell_index) {
      auto other_levels = cohort.cells[cell_index];
      other_levels[factor_index].clear();
      cells_by_other_levels[other_levels].push_back(cell_index);
    }
    for (const auto& [other_levels, cells] : cells_by_other_levels) {
      for (std::size_t later = 1; later < cells.size(); ++later) {
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
          if (cells.size() > max_pairwise_level_count && earlier != 0 && earlier + 1 != later) continue;
          auto& contrast =
              contrasts[cells[later]].emplace_back(CellContrast{cells[earlier], cohort.cells[cells[later]]});
          contrast.levels[factor_index] += " - " + cohort.cells[cells[earlier]][factor_index];
        }
      }
    }
  }
  for (auto& cell_contrasts : contrasts) std::ranges::sort(cell_contrasts, {}, &CellContrast::earlier_cell_index);
  return contrasts;
}

bool is_reserved_for_factors(std::string_view name) {
  return contains_word(
      // The store's keys, and names that the report uses in rows with factors.
      " #job #row __proto__ least_weight neuron_counts weighted_activity local_difference"
      " study analysis subject band setting channel hemisphere site weight adjusted_weight log_power mean_amplitude"
      " activation_level input_mean cube_mean firing_rate health samples model spike_rate"
      " reconstruction_error recording kept rejected rms outlier measure n mean sd se ci95_low ci95_high median"
      " score method estimate statistic_name statistic p p_method p_asymptotic df p_holm p_bh synapses low high count"
      " pre post pre_x pre_y pre_z post_x post_y post_z difference neuron x y z spikes channel_a channel_b"
      " latency_ms time_ms amplitude polarity minimum maximum models spike from_ms to_ms spike_counts score_value"
      " mean_level withheld adjusted_mean adjusted_se adjusted_ci95_low adjusted_ci95_high ",
      name);
}

bool is_reserved_for_subsets(std::string_view name) {
  if (name == "subject") return false;
  return is_reserved_for_factors(name) ||
         contains_word(
             " note effect ss ss_error df1 df2 f partial_eta2 generalised_eta2 within_contrasts at at_level factor test"
             " a b n_a n_b t cohen_dz cohen_d_av cohen_d hedges_g protocol repeat fold sample start_s truth predicted"
             " accuracy balanced_accuracy ci_low ci_high macro_f1 kappa chance p_permutation units class support"
             " precision recall f1 rmse mae r r2 repeats status chosen trials mauchly_w mauchly_p mauchly_chi2"
             " mauchly_df mauchly_p_first_order gg_epsilon gg_df1 gg_df2 gg_p hf_epsilon_raw hf_epsilon hf_df1 hf_df2"
             " hf_p rate_hz filter_low_hz filter_high_hz band_filter baseline_from_s baseline_to_s channels neurons"
             " p_exact scored_per r2_ci_low r2_ci_high r_ci_low r_ci_high decision decision_value"
             " auc subject_accuracy subject_ci_low subject_ci_high control_method control_score paired_by winner"
             " importance predicted_per prior_probability calibration_slope trial_number estimated_s parameter ",
             name);
}

bool is_reserved_for_coupling_factors(std::string_view name) {
  return contains_word(
      " source target strength direction coherence imaginary_coherency low_hz high_hz step_rate_hz welch_s ", name);
}

bool is_reserved_for_coupling_subsets(std::string_view name) {
  return is_reserved_for_coupling_factors(name) ||
         contains_word(" pair_type p_max p_fwe contrast permutations families pairs significant_pairs ", name);
}

bool is_reserved_for_channel_test_subsets(std::string_view name) {
  return contains_word(
      " contrast permutations threshold significant_channels significant_clusters p_max p_cluster cluster"
      " sign mass peak_channel ",
      name);
}

bool is_reserved_for_regions(std::string_view name) {
  return contains_word(
      " weight_change region regions significant_regions neurons pre_region post_region atlas_x atlas_y atlas_z ",
      name);
}

bool is_reserved_for_forecasts(std::string_view name) { return contains_word(" skill origin_s target_s ", name); }

bool is_reserved_for_routes(std::string_view name) { return contains_word(" depth share ", name); }

}  // namespace spikestudy
