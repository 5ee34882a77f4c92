#include "spikestudy/workers/series_jobs.hpp"

#include "runtime/job_kind.hpp"
#include "runtime/table_writer.hpp"
#include "sample_encoder.hpp"
#include "variable_placement.hpp"

namespace spikestudy {
namespace {

struct PlacementDocuments {
  TypedDocument<Dataset> dataset;
  TypedDocument<Cohort> cohort;

  auto tie_members() { return std::tie(dataset, cohort); }
};

struct PlacementParameters {
  Placement placement = Placement::graph_matching;
  std::uint64_t seed = 0;

  Fields fields() { return {{"placement", placement}, {"seed", seed}}; }
};

Result run_placement(const Task& task, WorkerCache& cache) {
  const auto documents = read_documents<PlacementDocuments>(task);
  const auto parameters = parse_json<PlacementParameters>(task.parameters);
  SampleSet sample_set(cache, documents.dataset, {});
  auto calibration = apply_calibration(sample_set, task);
  calibration.positions =
      compute_channel_positions(sample_set, sample_set.get_retained_indices(), parameters.placement, parameters.seed);
  TableWriter tables(documents.cohort.parse_text());
  for (std::size_t c = 0; c < calibration.positions.size(); ++c) {
    tables.add_row("variable_positions", Record{{"channel", sample_set.get_dataset().channel_names[c]}} +
                                             make_position_record(calibration.positions[c]));
  }
  auto result = tables.finish_result();
  result.value = serialize_json(std::move(calibration));
  return result;
}

}  // namespace

const JobKind placement_kind{"placement", 1, run_placement};

Job make_placement_job(const ModelInputs& inputs, TypedDocument<Cohort> cohort) {
  const auto config = inputs.network_config.parse_text();
  return placement_kind.make_job(serialize_json(PlacementParameters{config.cube.placement, config.seed}),
                                 PlacementDocuments{inputs.dataset, std::move(cohort)},
                                 make_input_list(inputs.calibration_key));
}

}  // namespace spikestudy
