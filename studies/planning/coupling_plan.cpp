#include "coupling_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "connectivity_costs.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/connectivity/coupling.hpp"
#include "spikestudy/statistics/max_f_test.hpp"
#include "spikestudy/workers/coupling_jobs.hpp"

namespace spikestudy {
namespace {

// Measured on one core with the brain template; docs/method/coupling.md has the measurements.
constexpr double long_range_s_per_channel_step = 120e-9;
constexpr double resample_s_per_step_value = 20e-9;
constexpr double cross_spectrum_s_per_value = 1.5e-9;
constexpr double serialize_s_per_pair = 1e-6;
constexpr double write_s_per_row = 2e-6;

constexpr double pair_row_store_bytes = 85;
constexpr double test_row_store_bytes = 100;
constexpr double pair_value_store_bytes = 15;
constexpr double pair_value_memory_bytes = 100;  // The four measures as JSON text, and one of them as numbers.
constexpr double row_memory_bytes = 900;

/// The estimated costs of the coupling of one band.
class CouplingCosts {
 public:
  CouplingCosts(const CouplingPlanInputs& inputs, const CouplingScales& scales)
      : inputs_(inputs),
        scales_(scales),
        channel_count_(static_cast<double>(inputs.sample_plan.dataset.channel_names.size())),
        pair_count_(static_cast<double>(count_pairs(inputs.sample_plan.dataset.channel_names.size()) +
                                        count_pairs(inputs.config.parse_text().sites.size()))),
        cell_count_(static_cast<double>(inputs.sample_plan.cohort.cells.size())),
        subject_count_(static_cast<double>(inputs.sample_plan.cohort.subjects.size())) {}

  double estimate_models_s(const Dataset& dataset) const {
    double time_point_count = 0;

    for (const auto& sample : dataset.samples) {
      const auto length = static_cast<double>(sample.segments.front().time_points.size());
      time_point_count += length * static_cast<double>(sample.segments.size());
    }
    const double duration_s = time_point_count / dataset.preprocessing.rate_hz;
    const double step_count = duration_s * scales_.step_rate_hz;
    const auto& cube = inputs_.sections.cube.parameters;
    const CubeCosts costs(inputs_.sample_plan.neuron_layout,
                          {.model = cube.model, .long_distance_probability = cube.long_distance_probability},
                          channel_count_);
    const double step_s = costs.train_step_s + long_range_s_per_channel_step * channel_count_;
    // Every step is trained in both directions, and every time point is in two Welch windows.
    return 2 * step_count * step_s +
           resample_s_per_step_value * channel_count_ * std::max(step_count, time_point_count) +
           2 * cross_spectrum_s_per_value * pair_count_ * duration_s * get_bandwidth_hz() +
           serialize_s_per_pair * pair_count_ * cell_count_;
  }

  double estimate_tables_s() const { return (serialize_s_per_pair + 2 * write_s_per_row) * pair_count_ * cell_count_; }

  double estimate_tests_s(CouplingMeasure measure) const {
    return estimate_resampling_s(inputs_.sample_plan.cohort, pair_count_) + serialize_s_per_pair * get_value_count() +
           write_s_per_row * count_test_rows(measure);
  }

  void update_size_estimates(PlanningReport& report) const {
    const double test_row_count =
        2 * (count_test_rows(CouplingMeasure::direction) + count_test_rows(CouplingMeasure::strength));
    report.store_bytes +=
        (2 * pair_row_store_bytes + pair_value_store_bytes) * get_value_count() + test_row_store_bytes * test_row_count;
    const auto& dataset = inputs_.sample_plan.dataset;
    const double bin_count =
        get_bandwidth_hz() * static_cast<double>(scales_.welch_length) / dataset.preprocessing.rate_hz;
    const double job_bytes = std::max(
        {2 * sizeof(double) * pair_count_ * bin_count, 2 * row_memory_bytes * pair_count_ * cell_count_,
         pair_value_memory_bytes * get_value_count() + row_memory_bytes * count_test_rows(CouplingMeasure::direction)});
    report.job_bytes = std::max(report.job_bytes, job_bytes);
    report.master_bytes = std::max(report.master_bytes, job_bytes);
  }

 private:
  double get_bandwidth_hz() const { return scales_.range.high_hz - scales_.range.low_hz; }
  double get_value_count() const { return pair_count_ * cell_count_ * subject_count_; }
  double count_test_rows(CouplingMeasure measure) const {
    const auto& cohort = inputs_.sample_plan.cohort;
    return pair_count_ *
           static_cast<double>(
               list_effect_names({cohort.within_factors, cohort.between_factors}, is_directed(measure)).size());
  }

  const CouplingPlanInputs& inputs_;
  const CouplingScales& scales_;
  double channel_count_;
  double pair_count_;  ///< Of channels and of sites.
  double cell_count_;
  double subject_count_;
};

}  // namespace

void check_coupling(const AnalysisContext& context, const SamplePlan& sample_plan, DiagnosticList& diagnostics) {
  const std::size_t channel_count = sample_plan.dataset.channel_names.size();
  const std::size_t model_count = sample_plan.conditions_by_cell.size();
  if (is_within_coupling_limits(channel_count, model_count)) return;
  const bool is_fmri = sample_plan.dataset.preprocessing.kind == DataKind::fmri;
  const auto cause =
      channel_count > max_coupling_channel_count
          ? fmt::format("is limited to {} channels or voxels, because it measures every pair, but the data have {}",
                        max_coupling_channel_count, channel_count)
          : fmt::format("is limited to {} values per band, but {} pairs in {} combinations of subject and cell give {}",
                        max_coupling_value_count, count_pairs(channel_count), model_count,
                        count_pairs(channel_count) * model_count);
  diagnostics.add(context.format_location("coupling"),
                  fmt::format("{}; select fewer {}, or set \"coupling\" to false", cause,
                              is_fmri ? "voxels with data.mask" : "channels with data.channels"));
}

void add_coupling_jobs(const CouplingPlanInputs& inputs, Plan& plan, PlanningReport& report) {
  const auto& [sections, sample_plan, sample_count_plan, config, band, trial_count_key, band_label] = inputs;
  const std::size_t channel_count = sample_plan.dataset.channel_names.size();
  if (channel_count < 2) {
    append_unique(report.notes, "\"coupling\" has no effect in an analysis of one channel.");
    return;
  }
  const CouplingScales scales(sample_plan.dataset.preprocessing, band);
  const CouplingCosts costs(inputs, scales);
  const WeightTableDocuments documents{sample_count_plan.cohort, config};
  const NetworkConfig network_config{.seed = sections.seed,
                                     .bands = {scales.filter},
                                     .encoder = {.scope = EncoderScope::recording},
                                     .cube = make_coupling_cube_parameters(sections.cube.parameters, channel_count)};
  ModelInputs model_inputs{
      {}, TypedDocument(network_config), TypedDocument(sample_plan.neuron_layout), trial_count_key};
  std::vector<Hash> model_keys;
  for (std::size_t subject_index = 0; subject_index < sample_count_plan.datasets.size(); ++subject_index) {
    const auto& name = sample_plan.cohort.subjects[subject_index].name;
    const auto label = fmt::format("{}, subject {}", band_label, name);
    model_inputs.dataset = sample_count_plan.documents[subject_index];
    model_keys.push_back(add_job(plan, make_coupling_models_job(model_inputs, name), label,
                                 costs.estimate_models_s(sample_count_plan.datasets[subject_index]),
                                 model_inputs.dataset));
    add_job(plan, make_coupling_tables_job(documents, subject_index, model_keys.back()), label,
            costs.estimate_tables_s());
  }
  const auto& cohort = sample_plan.cohort;
  const bool has_factors = !cohort.within_factors.empty() || !cohort.between_factors.empty();
  for (const auto measure : {CouplingMeasure::direction, CouplingMeasure::strength,
                             CouplingMeasure::imaginary_coherency, CouplingMeasure::coherence}) {
    if (!has_factors && !is_directed(measure)) continue;
    const CouplingTestOptions options{measure, sections.seed, std::max<std::size_t>(sections.bands.size(), 1)};
    add_job(plan, make_coupling_tests_job(documents, options, model_keys),
            fmt::format("{}, {}", band_label, get_enum_name(measure)), costs.estimate_tests_s(measure));
  }
  costs.update_size_estimates(report);
}

}  // namespace spikestudy
