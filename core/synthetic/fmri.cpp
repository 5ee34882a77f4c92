// fMRI of trials with a picture and a sentence, following the design of the StarPlus data set.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "cohort_plan.hpp"
#include "fmri_files.hpp"
#include "spikestudy/common/error.hpp"

namespace spikestudy::synthetic {
namespace {

constexpr std::size_t stimulus_volume_count = 8;
constexpr std::size_t response_volume_count = 40;
constexpr double percent_per_effect = 10;

enum class StimulusPreference { none, picture, sentence };

struct VoxelModel {
  std::vector<Voxel> voxels;
  std::vector<StimulusPreference> preferences;
};

double compute_squared_distance_mm2(const Voxel& voxel, const Voxel& center) {
  double sum = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) sum += std::pow((voxel[axis] - center[axis]) * voxel_size_mm[axis], 2);
  return sum;
}

/// Returns the `voxel_count` voxels nearest to the center of the scan volume, in NIfTI storage order.
std::vector<Voxel> select_central_voxels(std::size_t voxel_count) {
  std::vector<Voxel> voxels(std::size_t{1} * scan_dimensions[0] * scan_dimensions[1] * scan_dimensions[2]);
  for (int i = 0; auto& voxel : voxels) {
    voxel = {i % scan_dimensions[0], i / scan_dimensions[0] % scan_dimensions[1],
             i / scan_dimensions[0] / scan_dimensions[1]};
    ++i;
  }
  const Voxel scan_center{scan_dimensions[0] / 2, scan_dimensions[1] / 2, scan_dimensions[2] / 2};
  std::ranges::stable_sort(voxels, {},
                           [&](const Voxel& voxel) { return compute_squared_distance_mm2(voxel, scan_center); });
  voxels.resize(voxel_count);
  std::ranges::sort(voxels, {}, [](const Voxel& voxel) { return Voxel{voxel[2], voxel[1], voxel[0]}; });
  return voxels;
}

std::size_t get_cluster_size(std::size_t voxel_count) { return std::min<std::size_t>(36, voxel_count / 8); }

/// Returns a model with one compact cluster of voxels per stimulus type. All subjects share the model.
VoxelModel make_voxel_model(std::size_t voxel_count, Random random) {
  VoxelModel voxel_model{select_central_voxels(voxel_count), std::vector(voxel_count, StimulusPreference::none)};
  auto unassigned_voxels = random.draw_permutation(voxel_count);
  for (const auto preference : {StimulusPreference::picture, StimulusPreference::sentence}) {
    const Voxel center = voxel_model.voxels[unassigned_voxels[random.draw_index(unassigned_voxels.size())]];
    std::ranges::stable_sort(unassigned_voxels, std::greater(), [&](std::size_t v) {
      return compute_squared_distance_mm2(voxel_model.voxels[v], center);
    });
    for (std::size_t i = 0; i < get_cluster_size(voxel_count); ++i) {
      voxel_model.preferences[unassigned_voxels.back()] = preference;
      unassigned_voxels.pop_back();
    }
  }
  return voxel_model;
}

/// Every fourth trial of each half has no stimuli, so 40 of 54 trials have stimuli, as in StarPlus.
std::vector<Trial> make_trials(std::size_t trial_count) {
  const std::size_t trials_per_half = (trial_count + 1) / 2;
  std::vector<Trial> trials;
  for (std::size_t i = 0; i < trial_count; ++i) {
    const std::size_t k = i % trials_per_half;
    const int no_stimulus_condition = k == 0 ? 0 : 1;
    const int condition = k % 4 == 0 ? no_stimulus_condition : 2 + static_cast<int>(i % 2);
    trials.push_back({i + 1, condition, i < trials_per_half, k % 5 == 2 ? std::size_t{55} : std::size_t{54}});
  }
  return trials;
}

/// Returns the response to one stimulus, scaled to a peak of 1: a gamma function that peaks after 4 s, summed over the
/// duration of the stimulus.
std::array<double, response_volume_count> compute_hemodynamic_response() {
  std::array<double, response_volume_count> response{};
  for (std::size_t t = 0; t < response.size(); ++t) {
    for (std::size_t stimulus_volume = 0; stimulus_volume < std::min(t, stimulus_volume_count); ++stimulus_volume) {
      const double lag_s = static_cast<double>(t - stimulus_volume) * repetition_time_s;
      response[t] += std::pow(lag_s, 4) * std::exp(-lag_s);
    }
  }
  const double peak = std::ranges::max(response);
  for (double& value : response) value /= peak;
  return response;
}

/// Returns the summed responses to all stimuli that match `preference`, each with a random amplitude.
std::vector<double> generate_response_time_course(std::span<const Trial> trials, StimulusPreference preference,
                                                  std::size_t volume_count, Random random) {
  const auto response = compute_hemodynamic_response();
  std::vector<double> time_course(volume_count + response.size());
  std::size_t first_volume = 0;
  for (const auto& trial : trials) {
    const std::size_t onset_volume =
        first_volume +
        (trial.is_picture_first == (preference == StimulusPreference::picture) ? 0 : second_stimulus_volume);
    const double amplitude =
        trial.has_stimuli() && preference != StimulusPreference::none ? draw_lognormal_gain(random, 0.25) : 0;
    for (std::size_t t = 0; t < response.size(); ++t) time_course[onset_volume + t] += amplitude * response[t];
    first_volume += trial.volume_count;
  }
  return time_course;
}

/// Fills `values` with AR(1) noise plus a linear and a slow sinusoidal drift, all scaled by `sd`.
void fill_noise(std::span<double> values, double sd, Random& random) {
  constexpr double autocorrelation = 0.3;
  const double slope = random.draw_normal() / static_cast<double>(values.size());
  const double phase_increment = 2 * std::numbers::pi * repetition_time_s / (200 + 400 * random.draw_uniform());
  const double phase = 2 * std::numbers::pi * random.draw_uniform();
  double noise = random.draw_normal();
  for (std::size_t t = 0; t < values.size(); ++t) {
    const auto time = static_cast<double>(t);
    values[t] = sd * (noise + slope * time + 0.3 * std::sin(phase_increment * time + phase));
    noise = autocorrelation * noise + std::sqrt(1 - autocorrelation * autocorrelation) * random.draw_normal();
  }
}

std::size_t count_volumes(std::span<const Trial> trials) {
  return std::transform_reduce(trials.begin(), trials.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Trial::volume_count));
}

/// Returns one run, in percent signal change.
Signal simulate_run(const VoxelModel& voxel_model, const SyntheticSubject& subject, std::span<const Trial> trials,
                    double effect_size) {
  const auto volume_count = count_volumes(trials);
  auto subject_random = subject.random.fork("voxels");
  auto random = subject.random.fork(trials.front().number);
  std::vector<std::vector<double>> time_courses;
  for (const auto preference : {StimulusPreference::none, StimulusPreference::picture, StimulusPreference::sentence}) {
    time_courses.push_back(
        generate_response_time_course(trials, preference, volume_count, random.fork(time_courses.size())));
  }
  std::vector<double> common_noise(volume_count);
  fill_noise(common_noise, 0.3, random);

  Signal signal(voxel_model.voxels.size(), volume_count);
  const double peak_amplitude = percent_per_effect * effect_size * draw_lognormal_gain(subject_random, 0.15);
  for (std::size_t v = 0; v < signal.get_channel_count(); ++v) {
    const auto values = signal.get_channel(v);
    const auto& time_course = time_courses[static_cast<std::size_t>(voxel_model.preferences[v])];
    const double amplitude = peak_amplitude * draw_lognormal_gain(subject_random, 0.25);
    fill_noise(values, draw_lognormal_gain(subject_random, 0.2), random);
    for (std::size_t t = 0; t < volume_count; ++t) values[t] += common_noise[t] + amplitude * time_course[t];
  }
  return signal;
}

struct Experiment {
  std::vector<SyntheticSubject> subjects;
  std::shared_ptr<const VoxelModel> voxel_model;
  std::vector<Trial> trials;
  double effect_size;
};

CohortPlan plan_starplus_cohort(const Experiment& experiment) {
  CohortPlan cohort{.manifest = {"manifest", {"file", "subject"}, {}},
                    .description = "One file per person in the StarPlus layout.\n"};
  for (const auto& subject : experiment.subjects) {
    const auto name = subject.id + ".mat";
    cohort.manifest.rows.push_back({name, subject.id});
    cohort.files.push_back({name, [subject, voxel_model = experiment.voxel_model, trials = experiment.trials,
                                   effect_size = experiment.effect_size](const auto& path) {
                              write_starplus(path, subject.id, voxel_model->voxels, trials,
                                             simulate_run(*voxel_model, subject, trials, effect_size));
                            }});
  }
  return cohort;
}

CohortPlan plan_nifti_cohort(const Experiment& experiment, std::size_t run_count) {
  const auto& all_trials = experiment.trials;
  if (3 * run_count > all_trials.size())
    throw InputError("--runs", fmt::format("{} runs require at least {} trials", run_count, 3 * run_count));
  CohortPlan cohort{.manifest = {"manifest", {"file", "subject", "run", "events"}, {}},
                    .description = fmt::format(
                        "{} NIfTI runs per person, each with a table of events. The mask is mask.nii.\n", run_count)};
  cohort.files.push_back({"mask.nii", [voxel_model = experiment.voxel_model](const auto& path) {
                            write_nifti_mask(path, voxel_model->voxels);
                          }});
  for (const auto& subject : experiment.subjects) {
    for (std::size_t run = 0; run < run_count; ++run) {
      const std::vector trials(all_trials.data() + run * all_trials.size() / run_count,
                               all_trials.data() + (run + 1) * all_trials.size() / run_count);
      if (count_volumes(trials) > max_nifti_volume_count) {
        throw InputError(
            "--runs",
            fmt::format("is too low, because a NIfTI run can have at most {} volumes; increase the number of runs",
                        max_nifti_volume_count));
      }
      const auto image_file_name = fmt::format("{}_run-{:02}_bold.nii", subject.id, run + 1);
      const auto events_file_name = fmt::format("{}_run-{:02}_events.tsv", subject.id, run + 1);
      cohort.manifest.rows.push_back(
          {image_file_name, subject.id, static_cast<std::int64_t>(run + 1), events_file_name});
      cohort.files.push_back({events_file_name, [trials](const auto& path) { write_events(path, trials); }});
      cohort.files.push_back({image_file_name, [subject, trials, voxel_model = experiment.voxel_model,
                                                effect_size = experiment.effect_size](const auto& path) {
                                write_nifti_run(path, voxel_model->voxels,
                                                simulate_run(*voxel_model, subject, trials, effect_size));
                              }});
    }
  }
  return cohort;
}

}  // namespace

CohortPlan plan_fmri(const CohortOptions& options) {
  const std::size_t voxel_count = options.voxel_count.value_or(4949);
  const std::size_t trial_count = resolve_counts(options.trial_counts, {{"trials", 54}}, "--trials").front();
  const bool is_nifti = options.file_format == FmriFileFormat::nifti;
  if (trial_count < 4) throw InputError("--trials", "must be at least 4 for the design fmri");
  if (options.run_count && !is_nifti)
    throw InputError("--runs", "requires --files nifti, because a StarPlus file contains a single run");
  const Experiment experiment{
      make_subjects(options, {{"all", 1}}),
      std::make_shared<VoxelModel>(make_voxel_model(voxel_count, Random(options.seed).fork("synthetic brain"))),
      make_trials(trial_count), get_effect_size(options)};
  auto cohort =
      is_nifti ? plan_nifti_cohort(experiment, options.run_count.value_or(6)) : plan_starplus_cohort(experiment);
  cohort.description += fmt::format(
      "fMRI: {} voxels, an image every 0.5 s, {} trials, of which {} show a picture and a sentence.\n"
      "The picture comes first in the first half of the trials, so slow drift can give the order away.\n",
      voxel_count, trial_count, std::ranges::count_if(experiment.trials, &Trial::has_stimuli));
  cohort.planted_effects = fmt::format(
      "- One cluster of {} voxels responds to pictures and another to sentences, by about {:g}% of the\n"
      "  baseline some 6 s after the onset. Noise is about 1%.\n",
      get_cluster_size(voxel_count), percent_per_effect * experiment.effect_size);
  return cohort;
}

}  // namespace spikestudy::synthetic
