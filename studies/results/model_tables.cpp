#include "model_tables.hpp"

#include <nlohmann/json.hpp>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/cube/cube.hpp"

namespace spikestudy {
namespace {

/// A blob has only the channels' positions. Their names are in the Dataset, a model job's first document. Only two of
/// its keys are read, so that it may be of any version.
Row read_channel_names(const JobRecord& job, const Cube& cube) {
  auto dataset = Json::parse(job.documents.at(0)->text);
  auto& positions = dataset.at("positions");
  Row names;
  for (auto position : cube.channels) {
    const auto match = std::find(positions.begin(), positions.end(), to_json(position));
    names.emplace_back(dataset.at("channels").at(match - positions.begin()).get<std::string>());
    *match = nullptr;  // Two channels may share a position.
  }
  return names;
}

}  // namespace

Table make_neuron_table(const StoreReader& reader, const std::string& model_id) {
  const auto job_id = reader.find_job_with_blob(model_id);
  const auto cube = deserialize_cube(reader.read_blob(job_id, model_id));
  Table table{"neurons", {"neuron", "type", "channel", "x", "y", "z"}};
  const auto add_neuron = [&](const char* type, const Cell& channel, const Position& position) {
    table.rows.push_back({std::ssize(table.rows), type, channel, position.x, position.y, position.z});
  };
  for (std::size_t i = 0; i < cube.neurons.size(); ++i) {
    add_neuron(cube.inhibitory_flags[i] ? "inhibitory" : "excitatory", {}, cube.neurons[i]);
  }
  const auto names = read_channel_names(reader.read_job(job_id), cube);
  for (const char* type : {"input_on", "input_off"}) {
    for (std::size_t i = 0; i < cube.channels.size(); ++i) add_neuron(type, names[i], cube.channels[i]);
  }
  if (cube.neuron_factors.empty()) return table;
  table.columns.insert(table.columns.end(), {"threshold_factor", "leak_factor"});
  for (std::size_t i = 0; i < cube.neuron_factors.size(); ++i) {
    for (const auto factor : {cube.neuron_factors[i].threshold, cube.neuron_factors[i].leak})
      table.rows[i].emplace_back(factor / weight_unit);
  }
  for (auto& row : table.rows) row.resize(table.columns.size());
  return table;
}

Table make_synapse_table(const StoreReader& reader, const std::string& model_id) {
  Table table{"synapses", {"pre", "post", "weight"}};
  for (const auto& [pre, post, weight] :
       deserialize_cube(reader.read_blob(reader.find_job_with_blob(model_id), model_id)).synapses) {
    table.rows.push_back({std::int64_t{pre}, std::int64_t{post}, weight / weight_unit});
  }
  return table;
}

}  // namespace spikestudy
