#include "group_activity.hpp"
#include "runtime/model_blobs.hpp"
#include "spikestudy/connectivity/clusters.hpp"

namespace spikestudy {
namespace {

void add_histograms(TableWriter& tables, const Record& key_columns, const Cube& cube) {
  const auto histograms = compute_weight_histograms(cube);
  for (const auto& [synapse_type, bins] :
       {std::pair("input", &histograms.input_bins), std::pair("cube", &histograms.cube_bins)}) {
    for (const auto& bin : *bins) {
      tables.add_row("weight_histograms", key_columns + Record{{"synapses", synapse_type},
                                                               {"low", bin.lower_edge},
                                                               {"high", bin.upper_edge},
                                                               {"count", bin.count}});
    }
  }
}

/// Returns no columns if there is no atlas. `pre` is unset for an input.
Record make_region_record(std::optional<std::uint32_t> pre, std::uint32_t post,
                          const std::optional<RegionLabels>& regions) {
  if (!regions) return {};
  return {{"pre_region", pre ? make_optional_cell(regions->get_neuron_region(*pre)) : Cell()},
          {"post_region", make_optional_cell(regions->get_neuron_region(post))}};
}

Record make_connection_record(const Cube& cube, const Connection& connection, const std::string& value_column,
                              const std::string& rank_column, const std::optional<RegionLabels>& regions) {
  return Record{{"pre", connection.pre}, {"post", connection.post}, {value_column, connection.weight}} +
         make_position_record(cube.neurons[connection.pre], "pre_") +
         make_position_record(cube.neurons[connection.post], "post_") + Record{{rank_column, connection.rank_value}} +
         make_region_record(connection.pre, connection.post, regions);
}

void add_routes(TableWriter& tables, const Record& key_columns, const GroupModel& model, const RouteOptions& options,
                const std::optional<RegionLabels>& regions) {
  const auto& cube = model.cube;
  const auto& channel_names = model.context.sample_set.get_dataset().channel_names;
  for (const auto& name : options.channel_names) {
    const std::size_t channel_index = std::ranges::find(channel_names, name) - channel_names.begin();
    RouteTracer tracer(cube, model.context.network_config.cube, channel_index);
    for (const auto& slice : select_training_slices(model.inputs.get_step_counts(), max_route_step_count))
      tracer.add_sample(model.inputs.get_slice(slice.sample_index, slice.steps));
    const auto edges = tracer.find_route(options.limits);
    if (edges.empty()) {
      tables.add_note(make_note("empty_route", "The route from {} is empty in the model of {}; lower routes.min_share.",
                                name, describe_record(key_columns)));
    }
    for (const auto& edge : edges) {
      tables.add_row(
          "routes",
          key_columns +
              Record{{"channel", name},
                     {"depth", edge.depth},
                     {"pre", edge.parent ? Cell(std::int64_t{*edge.parent}) : Cell()},
                     {"post", edge.child},
                     {"spikes", edge.spike_count},
                     {"share", edge.share}} +
              make_position_record(edge.parent ? cube.neurons[*edge.parent] : cube.channels[channel_index], "pre_") +
              make_position_record(cube.neurons[edge.child], "post_") +
              make_region_record(edge.parent, edge.child, regions));
    }
  }
}

void add_clusters(TableWriter& tables, const Record& key_columns, const Dataset& dataset, const Cube& cube,
                  const TrainingRecord& training_record) {
  const auto clusters = compute_neuron_clusters(cube, training_record);
  for (std::size_t neuron_index = 0; neuron_index < clusters.size(); ++neuron_index) {
    const auto& channel_index = clusters[neuron_index];
    tables.add_row("clusters",
                   key_columns + Record{{"neuron", neuron_index}} + make_position_record(cube.neurons[neuron_index]) +
                       Record{{"channel", channel_index ? Cell(dataset.channel_names[*channel_index]) : Cell()},
                              {"spikes", training_record.spike_counts[neuron_index]}});
  }
  for (const auto& interaction : compute_interaction_network(cube, training_record, clusters)) {
    tables.add_row("interactions",
                   key_columns + Record{{"channel_a", dataset.channel_names[interaction.first_channel]},
                                        {"channel_b", dataset.channel_names[interaction.second_channel]},
                                        {"spikes", interaction.spike_count},
                                        {"mean", interaction.mean_spike_count}});
  }
}

Result run_group_models(const Task& task, WorkerCache& cache) {
  const auto documents = read_documents<GroupModelDocuments>(task);
  const TrainingContext context(documents.model, task, cache, std::nullopt);
  const auto& dataset = context.sample_set.get_dataset();
  const auto cohort = documents.cohort.parse_text();
  std::optional<RegionLabels> regions;
  if (!documents.regions.empty()) regions = documents.regions.front().parse_text();
  const auto figure_options = parse_json<GroupFigureOptions>(task.parameters);
  const auto make_key_columns = [&](const std::vector<std::string>& within_levels) {
    return make_record(cohort.between_factors, figure_options.levels) +
           make_record(cohort.within_factors, within_levels) + Record{{"band", figure_options.band}};
  };

  Result result;
  TableWriter tables(cohort);
  std::map<std::size_t, Cube> cubes;
  std::vector<ModelSummary> summaries;
  const auto samples_by_cell = context.sample_set.group_by_cell();
  const auto subject_count = std::ranges::max(dataset.samples, {}, &Sample::subject_index).subject_index + 1;
  const auto max_subject_steps = get_pooled_step_limit(context.network_config.cube, subject_count);
  const auto contrasts = list_cell_contrasts(cohort);
  for (std::size_t cell_index = 0; cell_index < samples_by_cell.size(); ++cell_index) {
    if (samples_by_cell[cell_index].empty()) continue;
    const auto key_columns = make_key_columns(cohort.cells[cell_index]);
    const CellTrainingSet training_set(context, samples_by_cell[cell_index], max_subject_steps);
    auto cube = context.untrained_cube;
    const auto training_record = train_cube(cube, training_set.make_stream(), context.network_config.cube);
    auto& summary =
        summaries.emplace_back(summarize_model(context, training_set.get_sample_indices(), cube, training_record));
    summary.id = store_model(result, cube);
    add_model_row(tables, Record{{"subject", Cell()}} + key_columns, summary);
    add_histograms(tables, key_columns, cube);
    for (const auto& connection : find_strongest_connections(cube, training_record, figure_options.connection_count)) {
      tables.add_row("connections",
                     key_columns + make_connection_record(cube, connection, "weight", "weighted_activity", regions));
    }
    if (dataset.preprocessing.kind != DataKind::fmri) add_clusters(tables, key_columns, dataset, cube, training_record);
    const GroupModel model{context, cube, training_set.get_sample_indices(), training_set.get_spikes()};
    add_example_signal(tables, key_columns, model);
    add_cube_activity(tables, key_columns, model);
    add_routes(tables, key_columns, model, figure_options.routes, regions);
    add_active_neurons(tables, key_columns, model, figure_options.latencies_ms);
    for (const auto& [earlier_index, contrast_levels] : contrasts[cell_index]) {
      if (!cubes.contains(earlier_index)) continue;
      for (const auto& connection :
           find_largest_differences(cubes.at(earlier_index), cube, figure_options.connection_count)) {
        tables.add_row("connection_differences",
                       make_key_columns(contrast_levels) +
                           make_connection_record(cube, connection, "difference", "local_difference", regions));
      }
    }
    cubes.emplace(cell_index, std::move(cube));
  }
  add_degeneracy_note(tables,
                      "group models of " + describe_record(make_record(cohort.between_factors, figure_options.levels) +
                                                           Record{{"band", figure_options.band}}),
                      summaries);
  return tables.finish_result(std::move(result));
}

}  // namespace

const JobKind group_models_kind{"group_models", 7, run_group_models};

Job make_group_models_job(const GroupModelDocuments& documents, const GroupFigureOptions& figure_options) {
  return group_models_kind.make_job(serialize_json(figure_options), documents,
                                    make_input_list(documents.model.calibration_key));
}

}  // namespace spikestudy
