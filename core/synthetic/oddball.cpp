// A three-stimulus oddball task in two groups at three times, following the design of Doborjeh et al. (2020).

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "edf_writer.hpp"
#include "eeg.hpp"
#include "spikestudy/common/error.hpp"

namespace spikestudy::synthetic {
namespace {

struct ErpComponent {
  double peak_s;
  double width_s;
  double amplitude_uv;
};
using ErpComponents = std::array<ErpComponent, 4>;
constexpr ErpComponents default_components{{{0.10, 0.020, -7}, {0.18, 0.028, 8}, {0.25, 0.025, -5}, {0.38, 0.070, 12}}};

constexpr double ongoing_eeg_gain = 0.6;  // Relative to the resting amplitude.
// Relative to the resting amplitude, for the recording reference and each ear.
constexpr double reference_gain = 0.2;
constexpr double artifact_probability = 0.03;
constexpr double distractor_lead_s = 0.2;  // Multiplied by the effect size.
constexpr std::int64_t ffmq_midpoint = 130;
constexpr std::int64_t ffmq_half_range = 40;

/// One recording session of one subject.
struct OddballSession {
  SyntheticSubject subject;
  std::string time;
  std::int64_t ffmq;

  Random fork_random(std::string_view purpose) const { return subject.random.fork(time).fork(purpose); }
  bool is_after_training() const { return time == "T3" || (time == "T2" && subject.group == "experimental"); }
};

/// Returns the stimuli in random order, 1 to 1.2 s apart, with each onset rounded to a time point.
std::vector<Stimulus> schedule_stimuli(const OrderedMap<std::size_t>& trial_counts, double rate_hz, Random random) {
  std::vector<Stimulus> stimuli;
  for (const auto& [name, count] : trial_counts) stimuli.insert(stimuli.end(), count, {0, name});
  random.shuffle(stimuli);
  double onset_s = 1;
  for (auto& stimulus : stimuli) {
    onset_s += 1 + 0.2 * random.draw_uniform();
    stimulus.onset_s = std::round(onset_s * rate_hz) / rate_hz;
  }
  return stimuli;
}

void add_component(std::span<double> values, double rate_hz, double onset_s, const ErpComponent& component) {
  const double peak_index = (onset_s + component.peak_s) * rate_hz;
  const double width_in_time_points = component.width_s * rate_hz;
  const auto end = std::min(values.size(), static_cast<std::size_t>(peak_index + 5 * width_in_time_points));
  for (auto t = static_cast<std::size_t>(std::max(0.0, peak_index - 5 * width_in_time_points)); t < end; ++t) {
    values[t] += component.amplitude_uv * evaluate_gaussian(static_cast<double>(t) - peak_index, width_in_time_points);
  }
}

ErpComponents jitter_components(ErpComponents components, Random& random, double log_gain_sd, double shift_sd_s) {
  const double shift_s = shift_sd_s * random.draw_normal();
  for (auto& component : components) {
    component.amplitude_uv *= draw_lognormal_gain(random, log_gain_sd);
    component.peak_s += shift_s;
  }
  return components;
}

/// The time courses that all scalp channels share. Each channel applies different gains to them.
struct SharedTimeCourses {
  std::vector<double> targets;
  std::vector<double> nontargets;
  std::vector<double> artifacts;
};

SharedTimeCourses generate_shared_time_courses(const EegSetup& setup, const OddballSession& session,
                                               const std::vector<Stimulus>& stimuli, std::size_t time_point_count) {
  const auto rate_hz = static_cast<double>(setup.rate_hz);
  auto subject_random = session.subject.random.fork("response");
  auto random = session.fork_random("trials");
  const auto session_components =
      jitter_components(jitter_components(default_components, subject_random, 0.12, 0.010), random, 0.04, 0.003);
  SharedTimeCourses time_courses{std::vector<double>(time_point_count), std::vector<double>(time_point_count),
                                 std::vector<double>(time_point_count)};
  for (const auto& [onset_s, name] : stimuli) {
    auto components = jitter_components(session_components, random, 0.2, 0.008);
    if (name == "distractor") components.back().peak_s -= distractor_lead_s * setup.effect_size;
    for (const auto& component : components) {
      add_component(name == "target" ? time_courses.targets : time_courses.nontargets, rate_hz, onset_s, component);
    }
    const ErpComponent artifact{0.2 + 0.2 * random.draw_uniform(), 0.05, 250};
    if (random.draw_uniform() < artifact_probability) add_component(time_courses.artifacts, rate_hz, onset_s, artifact);
  }
  return time_courses;
}

void fill_scalp_channel(const EegSetup& setup, const OddballSession& session, const OngoingEeg& eeg,
                        const SharedTimeCourses& time_courses, std::size_t channel, std::span<double> values) {
  const bool is_frontal = setup.is_at_site(channel, Site::frontal);
  const double normalized_ffmq = static_cast<double>(session.ffmq - ffmq_midpoint) / ffmq_half_range;
  const double overall_gain =
      is_frontal && setup.is_in_hemisphere(channel, Hemisphere::right) ? 1 + setup.effect_size * normalized_ffmq : 1;
  const double nontarget_gain =
      eeg.compute_channel_gain(channel) * (is_frontal && session.is_after_training() ? 1 + setup.effect_size : 1);
  const double target_gain =
      nontarget_gain * (setup.is_in_hemisphere(channel, Hemisphere::left) ? 1 + setup.effect_size : 1);
  const double artifact_gain = 0.5 + session.fork_random("artefacts").fork(channel).draw_uniform();
  eeg.generate_channel(channel, values);
  for (std::size_t t = 0; t < values.size(); ++t) {
    values[t] = overall_gain * (ongoing_eeg_gain * values[t] + nontarget_gain * time_courses.nontargets[t] +
                                target_gain * time_courses.targets[t]) +
                artifact_gain * time_courses.artifacts[t];
  }
}

void add_reference(std::span<double> values, const std::vector<double>& source) {
  for (std::size_t t = 0; t < values.size(); ++t) values[t] += reference_gain * source[t];
}

void write_oddball_session(const std::filesystem::path& path, const EegSetup& setup, const OddballSession& session,
                           const OrderedMap<std::size_t>& trial_counts) {
  const auto stimuli =
      schedule_stimuli(trial_counts, static_cast<double>(setup.rate_hz), session.fork_random("schedule"));
  const auto duration_s = static_cast<std::size_t>(stimuli.back().onset_s) + 3;
  auto labels = setup.labels;
  labels.insert(labels.end(), {"A1", "A2"});
  Signal signal(labels.size(), duration_s * setup.rate_hz);
  const OngoingEeg eeg(session.subject.random, session.time, setup.rate_hz, signal.get_time_point_count());
  const auto time_courses = generate_shared_time_courses(setup, session, stimuli, signal.get_time_point_count());
  const auto reference = eeg.generate_independent_source("reference");
  for (std::size_t c = 0; c < labels.size(); ++c) {
    if (c < setup.labels.size()) {
      fill_scalp_channel(setup, session, eeg, time_courses, c, signal.get_channel(c));
    } else {
      add_reference(signal.get_channel(c), eeg.generate_independent_source(labels[c]));
    }
    add_reference(signal.get_channel(c), reference);
  }
  write_edf(path, signal, labels, setup.rate_hz, stimuli);
}

OrderedMap<std::size_t> resolve_trial_counts(const CohortOptions& options) {
  OrderedMap<std::size_t> trial_counts{{"standard", 60}, {"target", 30}, {"distractor", 30}};
  const auto counts = resolve_counts(options.trial_counts, trial_counts, "--trials");
  if (std::ranges::max(counts) == 0) throw InputError("--trials", "must specify at least one trial");
  for (std::size_t i = 0; i < trial_counts.size(); ++i) trial_counts[i].second = counts[i];
  return trial_counts;
}

}  // namespace

CohortPlan plan_oddball(const CohortOptions& options) {
  const EegSetup setup(options);
  const auto trial_counts = resolve_trial_counts(options);
  CohortPlan cohort{.manifest = {"manifest", {"file", "subject", "group", "time", "ffmq", "bdi"}, {}}};
  for (const auto& subject : make_subjects(options, {{"experimental", 10}, {"waitlist", 10}})) {
    auto score_random = subject.random.fork("scores");
    const auto ffmq =
        ffmq_midpoint - ffmq_half_range + static_cast<std::int64_t>(score_random.draw_index(2 * ffmq_half_range + 1));
    const auto bdi = static_cast<std::int64_t>(score_random.draw_index(30));
    for (const std::string time : {"T1", "T2", "T3"}) {
      const auto name = fmt::format("{}_{}.edf", subject.id, time);
      const OddballSession session{subject, time, ffmq};
      cohort.manifest.rows.push_back({name, subject.id, subject.group, time, ffmq, bdi});
      cohort.files.push_back({name, [=](const std::filesystem::path& path) {
                                write_oddball_session(path, setup, session, trial_counts);
                              }});
    }
  }
  cohort.description = fmt::format(
      "Oddball EEG: {} scalp channels and the references A1 and A2, {} Hz. Each recording has {} standard,\n"
      "{} target and {} distractor events; about {:g}% of trials hold an artefact of over 100 microvolts.\n"
      "Groups experimental and waitlist, each at T1, T2 and T3. manifest.csv lists the recordings and\n"
      "each person's scores, ffmq and bdi.\n",
      setup.labels.size(), setup.rate_hz, trial_counts[0].second, trial_counts[1].second, trial_counts[2].second,
      100 * artifact_probability);
  cohort.planted_effects = fmt::format(
      "- Hemisphere x Stimulus: the response to targets is {0:g}% larger on the left.\n"
      "- Group x Time x Site: frontal responses are {0:g}% larger after training, which is at T2 and T3\n"
      "  in experimental and at T3 in waitlist.\n"
      "- The whole right frontal signal runs from {0:g}% smaller at ffmq {1} to {0:g}% larger at {2}.\n"
      "  bdi is related to nothing.\n"
      "- The P3 comes {3:g} ms earlier after distractors.\n",
      100 * setup.effect_size, ffmq_midpoint - ffmq_half_range, ffmq_midpoint + ffmq_half_range,
      1000 * distractor_lead_s * setup.effect_size);
  return cohort;
}

}  // namespace spikestudy::synthetic
