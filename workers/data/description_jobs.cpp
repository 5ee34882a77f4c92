#include "spikestudy/workers/description_jobs.hpp"

#include "runtime/job_kind.hpp"
#include "runtime/table_writer.hpp"

namespace spikestudy {
namespace {

using SubjectScores = decltype(WeightAnalysisConfig::scores);

struct DescriptionDocuments {
  TypedDocument<Cohort> cohort;
  TypedDocument<Dataset> dataset;
  TypedDocument<NeuronLayout> neuron_layout;

  auto tie_members() { return std::tie(cohort, dataset, neuron_layout); }
};

struct SubjectScoreDocuments {
  TypedDocument<Cohort> cohort;
  TypedDocument<SubjectScores> scores;

  auto tie_members() { return std::tie(cohort, scores); }
};

Result run_description(const Task& task, WorkerCache& /*cache*/) {
  const auto documents = read_documents<DescriptionDocuments>(task);
  TableWriter tables(documents.cohort.parse_text());
  const auto dataset = documents.dataset.parse_text();
  const auto neuron_layout = documents.neuron_layout.parse_text();
  const auto& filter = dataset.preprocessing.filter;
  const auto& baseline_period = dataset.segment_options.baseline_period;
  const auto make_frequency_cell = [&](double cutoff_hz) { return filter.is_broadband() ? Cell() : Cell(cutoff_hz); };
  const auto make_time_cell = [&](std::size_t time_index) {
    return baseline_period.size() == 0 ? Cell() : Cell(dataset.get_time_ms(static_cast<double>(time_index)) / 1000);
  };
  tables.add_row("preprocessing", {{"rate_hz", dataset.preprocessing.rate_hz},
                                   {"filter_low_hz", make_frequency_cell(filter.low_hz)},
                                   {"filter_high_hz", make_frequency_cell(filter.high_hz)},
                                   {"band_filter", get_enum_name(dataset.preprocessing.band_filter)},
                                   {"baseline_from_s", make_time_cell(baseline_period.begin)},
                                   {"baseline_to_s", make_time_cell(baseline_period.end)},
                                   {"channels", dataset.channel_names.size()},
                                   {"neurons", neuron_layout.get_neurons().size()}});
  for (std::size_t c = 0; c < dataset.channel_names.size(); ++c) {
    auto position_record = make_position_record(dataset.positions[c]);
    if (std::ranges::binary_search(dataset.unplaced_channels, c)) {
      for (auto& coordinate : position_record) coordinate.cell = Cell();
    }
    tables.add_row("channel_positions", Record{{"channel", dataset.channel_names[c]}} + position_record);
  }
  for (std::size_t neuron_index = 0; neuron_index < neuron_layout.get_neurons().size(); ++neuron_index) {
    tables.add_row("neuron_positions",
                   Record{{"neuron", neuron_index}} + make_position_record(neuron_layout.get_neurons()[neuron_index]));
  }
  return tables.finish_result();
}

Result run_subject_scores(const Task& task, WorkerCache& /*cache*/) {
  const auto documents = read_documents<SubjectScoreDocuments>(task);
  const auto cohort = documents.cohort.parse_text();
  TableWriter tables(cohort);
  for (const auto& [score_name, values] : documents.scores.parse_text()) {
    for (std::size_t subject_index = 0; subject_index < values.size(); ++subject_index) {
      for (std::size_t cell_index = 0; cell_index < values[subject_index].size(); ++cell_index) {
        tables.add_row("subject_scores",
                       make_subject_record(cohort, subject_index, cell_index) +
                           Record{{"score", score_name}, {"score_value", values[subject_index][cell_index]}});
      }
    }
  }
  return tables.finish_result();
}

Result run_decisions(const Task& task, WorkerCache& /*cache*/) {
  TableWriter tables(read_documents<TypedDocument<Cohort>>(task).parse_text());
  for (const auto& [name, values] : parse_json<Decisions>(task.parameters)) {
    for (const auto& value : values) tables.add_row("decisions", {{"decision", name}, {"decision_value", value}});
  }
  return tables.finish_result();
}

}  // namespace

const JobKind decisions_kind{"decisions", 1, run_decisions};
const JobKind description_kind{"description", 1, run_description};
const JobKind subject_scores_kind{"subject_scores", 1, run_subject_scores};

Job make_description_job(TypedDocument<Cohort> cohort, const Dataset& dataset, const NeuronLayout& neuron_layout) {
  Dataset metadata{dataset.preprocessing, dataset.segment_options, dataset.channel_names, dataset.positions};
  metadata.unplaced_channels = dataset.unplaced_channels;
  return description_kind.make_job(
      "{}", DescriptionDocuments{std::move(cohort), TypedDocument(metadata), TypedDocument(neuron_layout)});
}

Job make_decisions_job(TypedDocument<Cohort> cohort, const Decisions& decisions) {
  return decisions_kind.make_job(serialize_json(decisions), std::move(cohort));
}

Job make_subject_scores_job(const Cohort& cohort, const WeightAnalysisConfig& config) {
  return subject_scores_kind.make_job("{}", SubjectScoreDocuments{TypedDocument(cohort), TypedDocument(config.scores)});
}

}  // namespace spikestudy
