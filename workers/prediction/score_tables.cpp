#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "channel_importance.hpp"
#include "forecast_tables.hpp"
#include "method_scores.hpp"
#include "runtime/job_kind.hpp"
#include "sample_weights.hpp"
#include "spikestudy/statistics/estimates.hpp"
#include "spikestudy/validation/max_statistic.hpp"
#include "spikestudy/workers/classifier.hpp"
#include "sweep_tables.hpp"

namespace spikestudy {
namespace {

/// JSON stores -infinity as null, which is parsed as NaN.
std::vector<double> read_class_scores(const FoldPredictions& predictions, std::size_t test_index) {
  auto class_scores = predictions.class_scores[test_index];
  std::ranges::replace_if(
      class_scores, [](double score) { return std::isnan(score); }, -std::numeric_limits<double>::infinity());
  return class_scores;
}

class ScoreTableWriter {
 public:
  ScoreTableWriter(const ScoreDocuments& documents, const Task& task, WorkerCache& cache)
      : inputs_(task.inputs),
        cohort_(documents.cohort.parse_text()),
        config_(documents.config.parse_text()),
        tables_(cohort_) {
    for (const auto& [dataset, design] : documents.data) {
      datasets_.emplace_back(cache.get_parsed_document(dataset), cache.get_parsed_document(design));
    }
  }

  Result write_tables() {
    if (config_.classifier) add_classifier(*config_.classifier);
    for (const auto& validation : config_.validations) add_validation(validation);
    add_score_spread();
    if (!config_.withheld_reason.empty()) {
      tables_.add_note(make_note("permutation_test_withheld",
                                 "Band {}: the test against chance is withheld, because {}.", config_.band,
                                 MessageText{config_.withheld_reason}));
    }
    return tables_.finish_result();
  }

 private:
  Record make_key_columns(const ValidationRecord& validation, const std::optional<std::string>& method = {}) const {
    Record record{{"band", config_.band}, {"protocol", validation.protocol}, {"repeat", validation.repeat_index + 1}};
    if (method) record.insert(record.begin() + 1, {"method", *method});
    return record;
  }

  void add_validation(const ValidationRecord& validation) {
    // The cube is scored only if every fold has one, as a score over a subset of the folds would not be comparable.
    const bool has_cube =
        std::ranges::all_of(validation.folds, [](const auto& fold) { return fold.cube_input_index.has_value(); });
    OrderedMap<MethodScores> scores_by_method;
    ForecastTableWriter forecast_tables(tables_, cohort_, make_key_columns(validation));
    ChannelImportance importance;
    std::string degeneracy_reason;
    for (std::size_t fold_index = 0; fold_index < validation.folds.size(); ++fold_index) {
      const auto& fold = validation.folds[fold_index];
      const auto add_method = [&](const FoldValue& value, const FoldPredictions& predictions,
                                  const std::string& method) {
        if (const auto& [dataset, design] = datasets_[fold.dataset_index]; design->timeline) {
          return forecast_tables.add_forecasts(method, fold_index, *dataset, *design, value.detail->sample_indices,
                                               predictions.regression_values);
        }
        auto& scores = get_or_insert(scores_by_method, method);
        // In the `paper` protocol every sample is a separate fold, so no predictions are averaged.
        scores.observation_unit = validation.protocol == "paper" ? "sample" : config_.observation_unit;
        scores.withheld_reason = config_.withheld_reason;
        add_predictions(make_key_columns(validation, method) + Record{{"fold", fold_index + 1}}, fold, value,
                        predictions, scores);
        add_classified_samples(fold, fold_index, *value.detail, predictions, scores);
      };
      if (has_cube) {
        const auto value = parse_json<FoldValue>(inputs_[*fold.cube_input_index]);
        add_method(value, value.detail->methods[fold.readout_index], config_.method);
        for (const auto& control : value.detail->methods) {
          if (control.method == no_cube_method || control.method == untrained_method)
            add_method(value, control, control.method);
        }
        add_fold(make_key_columns(validation) + Record{{"fold", fold_index + 1}}, fold, value);
        importance.add_fold(*value.detail, datasets_[fold.dataset_index].first->channel_names);
        if (!value.degeneracy_reason.empty()) degeneracy_reason = value.degeneracy_reason;
      }
      for (const auto input_index : {fold.baseline_input_index, fold.covariate_input_index}) {
        if (!input_index) continue;
        const auto value = parse_json<FoldValue>(inputs_[*input_index]);
        for (const auto& method : value.detail->methods) add_method(value, method, method.method);
      }
    }

    const auto note_prefix =
        fmt::format("Band {}, {} protocol, repeat {}", config_.band, validation.protocol, validation.repeat_index + 1);
    if (!has_cube)
      tables_.add_note(make_note(
          "no_valid_setting",
          "{}: every setting was degenerate or invalid in some fold, so the cube has no score; see the table sweep.",
          MessageText{note_prefix}));
    if (!degeneracy_reason.empty()) {
      tables_.add_note(make_note("degenerate_cube", "{}: the cube is degenerate, so its score is not tested. {}",
                                 MessageText{note_prefix}, MessageText{degeneracy_reason}));
    }
    const bool is_nested = validation.protocol == "nested";
    const bool has_max_statistic_jobs = !config_.validations.front().max_statistic_inputs.empty();
    const auto max_statistic_test = make_max_statistic_test(validation);
    for (const auto& [method, rmse] : forecast_tables.write_scores(config_.method, !degeneracy_reason.empty()))
      get_or_insert(get_or_insert(repeat_scores_, validation.protocol), method).push_back(rmse);
    for (auto& [method, scores] : scores_by_method) {
      if (method == config_.method && !degeneracy_reason.empty()) {
        scores.is_degenerate = true;
        scores.withheld_reason = "the cube is degenerate";
      }
      if (has_max_statistic_jobs) {
        // The covariates depend on no selected parameter or channel, so their ordinary test is already exact.
        scores.exact_p = method == covariate_baseline.info.name
                             ? undefined_value
                             : max_statistic_test.compute_p_value(method == config_.method ? cube_method : method);
      }
      if (is_nested) add_subject_votes(make_key_columns(validation, method), scores);
      const double score = scores.write_tables(tables_, make_key_columns(validation, method), config_.class_names);
      get_or_insert(get_or_insert(repeat_scores_, validation.protocol), method).push_back(score);
    }
    sweep_tables_.write_tables(tables_, make_key_columns(validation), validation, has_cube);
    if (!is_nested || !has_cube || !degeneracy_reason.empty()) return;
    if (!scores_by_method.empty()) {
      write_method_comparisons(tables_, make_key_columns(validation, config_.method), scores_by_method,
                               config_.class_names.size(), config_.independent_unit);
    }
    importance.write_table(tables_, config_.band_names, {{"repeat", validation.repeat_index + 1}});
    if (validation.repeat_index == 0 && !config_.class_names.empty()) {
      write_calibration_rows(tables_, {{"band", config_.band}}, scores_by_method.front().second.classified_samples,
                             config_.class_names);
    }
  }

  void add_classified_samples(const ValidationRecord::FoldRecord& fold, std::size_t fold_index,
                              const FoldDetail& detail, const FoldPredictions& predictions,
                              MethodScores& scores) const {
    const auto& [dataset, design] = datasets_[fold.dataset_index];
    for (std::size_t i = 0; i < predictions.class_indices.size(); ++i) {
      auto& classified_sample = scores.classified_samples.emplace_back();
      classified_sample.scored_class = {static_cast<std::size_t>(design->targets[detail.sample_indices[i]]),
                                        read_class_scores(predictions, i),
                                        static_cast<double>(detail.sample_weights[i])};
      classified_sample.predicted_class = static_cast<double>(predictions.class_indices[i]);
      const auto& sample = dataset->samples[detail.sample_indices[i]];
      classified_sample.subject_index = sample.subject_index;
      classified_sample.source_index = sample.segments.front().source_index;
      classified_sample.fold_index = fold_index;
    }
  }

  /// Sets `scores.subject_votes` and adds them to `subject_predictions`, if each of several subjects has one class.
  void add_subject_votes(const Record& key_columns, MethodScores& scores) {
    auto votes = count_group_votes(scores.classified_samples, &ClassifiedSample::subject_index);
    const auto get_subject_index = [](const GroupVote& vote) { return vote.first_sample.subject_index; };
    if (votes.size() < 2 || std::ranges::adjacent_find(votes, {}, get_subject_index) != votes.end()) return;
    for (const auto& [sample, sample_count, shares] : votes) {
      tables_.add_row("subject_predictions",
                      key_columns + Record{{"fold", sample.fold_index + 1},
                                           {"subject", cohort_.subjects[sample.subject_index].name},
                                           {"truth", config_.class_names[sample.scored_class.true_class]},
                                           {"predicted", format_majority_class(shares, config_.class_names)},
                                           {"samples", sample_count}});
    }
    scores.subject_votes = std::move(votes);
  }

  MaxStatisticTest make_max_statistic_test(const ValidationRecord& validation) const {
    MaxStatisticTest test;
    for (const auto& input_indices : validation.max_statistic_inputs) {
      std::vector<MaxStatisticCandidates> job_values(input_indices.size());
      std::ranges::transform(input_indices, job_values.begin(),
                             [&](std::size_t i) { return parse_json<MaxStatisticCandidates>(inputs_[i]); });
      test.add_candidates(job_values);
    }
    return test;
  }

  void add_predictions(const Record& key_columns, const ValidationRecord::FoldRecord& fold, const FoldValue& value,
                       const FoldPredictions& predictions, MethodScores& scores) {
    const auto& [dataset, design] = datasets_[fold.dataset_index];
    const auto make_target_cell = [&](double target) {
      return config_.class_names.empty() ? Cell(target) : config_.class_names[static_cast<std::size_t>(target)];
    };
    const auto& sample_indices = value.detail->sample_indices;
    auto predicted_values = predictions.regression_values;
    predicted_values.insert(predicted_values.end(), predictions.class_indices.begin(), predictions.class_indices.end());
    for (std::size_t i = 0; i < sample_indices.size(); ++i) {
      const auto& sample = dataset->samples[sample_indices[i]];
      tables_.add_row(
          "predictions",
          key_columns +
              Record{{"subject", cohort_.subjects[sample.subject_index].name},
                     {"sample", sample_indices[i] + 1},
                     {"truth", make_target_cell(design->targets[sample_indices[i]])},
                     {"predicted", make_target_cell(predicted_values[i])},
                     {"recording", dataset->sources[sample.segments.front().source_index].sha256.substr(0, 16)},
                     {"start_s", dataset->get_start_time_s(sample.segments.front())},
                     {"decision_value", config_.class_names.size() == 2
                                            ? predictions.class_scores[i][1] - predictions.class_scores[i][0]
                                            : undefined_value}});
    }
    scores.sample_count += sample_indices.size();
    const ScoredObservations observations(*design, sample_indices);
    for (std::size_t i = 0; i < observations.size(); ++i) {
      const auto first_sample_index = sample_indices[observations.get_members(i).front()];
      const auto subject_index = dataset->samples[first_sample_index].subject_index;
      auto& observation = scores.observations.emplace_back(observations.aggregate_predictions(
          i, design->targets[first_sample_index], predicted_values, value.detail->sample_weights));
      observation.unit_id = cohort_.subjects.size() > 1 ? subject_index : design->units[first_sample_index];
      if (scores.observation_unit != "subject") continue;
      tables_.add_row("subject_predictions", key_columns + Record{{"subject", cohort_.subjects[subject_index].name},
                                                                  {"truth", observation.true_value},
                                                                  {"predicted", observation.predicted_value},
                                                                  {"samples", observations.get_members(i).size()}});
    }
    add_permutation_scores(scores.permutation_scores, predictions.permutation_scores);
  }

  void add_fold(const Record& key_columns, const ValidationRecord::FoldRecord& fold, const FoldValue& value) {
    const auto& detail = *value.detail;
    tables_.add_row(
        "folds",
        key_columns + sweep_tables_.make_point_record(fold.point) + Record{{"samples", detail.sample_indices.size()}} +
            make_encoding_record(detail.encoding) +
            Record{{"trials", detail.trial_count > 0 ? Cell(static_cast<std::int64_t>(detail.trial_count)) : Cell()},
                   {"models", fmt::format("{}", fmt::join(value.model_ids, " "))}});
    const auto& channel_names = datasets_[fold.dataset_index].first->channel_names;
    std::unordered_map<std::string_view, std::size_t> channel_indices;
    for (std::size_t i = 0; !config_.regions.empty() && i < channel_names.size(); ++i)
      channel_indices.emplace(channel_names[i], i);
    for (const auto& channel : detail.selected_channels) {
      Record record{{"channel", channel}};
      if (!config_.regions.empty()) {
        record.emplace_back(
            "region",
            make_optional_cell(config_.regions[fold.dataset_index].get_channel_region(channel_indices.at(channel))));
      }
      tables_.add_row("selected_channels", key_columns + record);
    }
  }

  void add_classifier(const ValidationRecord::FoldRecord& classifier) {
    const auto value = parse_json<ClassifierValue>(inputs_[*classifier.cube_input_index]);
    tables_.add_row("classifiers", Record{{"band", config_.band}} + sweep_tables_.make_point_record(classifier.point) +
                                       Record{{"samples", value.targets.size()},
                                              {"health", value.degeneracy_reason.empty() ? Cell() : Cell("degenerate")},
                                              {"models", fmt::format("{}", fmt::join(value.model_ids, " "))}});
  }

  void add_score_spread() {
    for (const auto& [protocol, scores_by_method] : repeat_scores_) {
      for (const auto& [method, scores] : scores_by_method) {
        if (scores.size() < 2) continue;
        const auto descriptives = compute_descriptives(scores);
        tables_.add_row("score_spread", {{"band", config_.band},
                                         {"method", method},
                                         {"protocol", protocol},
                                         {"measure", config_.class_names.empty() ? "rmse" : "balanced_accuracy"},
                                         {"repeats", descriptives.n},
                                         {"mean", descriptives.mean},
                                         {"sd", descriptives.sd},
                                         {"minimum", std::ranges::min(scores)},
                                         {"maximum", std::ranges::max(scores)}});
      }
    }
  }

  std::span<const std::string> inputs_;
  Cohort cohort_;
  ScoreTableConfig config_;
  SweepTableWriter sweep_tables_{config_};
  std::vector<std::pair<std::shared_ptr<const Dataset>, std::shared_ptr<const CrossValidationDesign>>> datasets_;
  TableWriter tables_;
  OrderedMap<OrderedMap<std::vector<double>>> repeat_scores_;  ///< Scores by protocol and method.
};

Result run_score_tables(const Task& task, WorkerCache& cache) {
  return ScoreTableWriter(read_documents<ScoreDocuments>(task), task, cache).write_tables();
}

}  // namespace

const JobKind score_tables_kind{"score_tables", 6, run_score_tables};

Job make_score_tables_job(ScoreDocuments documents, std::vector<Hash> input_keys) {
  return score_tables_kind.make_job("{}", std::move(documents), std::move(input_keys));
}

}  // namespace spikestudy
