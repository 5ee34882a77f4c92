#include "pooled_models.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spikestudy/connectivity/weights.hpp"

namespace spikestudy::report {
namespace {

/// Returns the column in which the rows differ, if there is exactly one.
std::optional<std::size_t> find_only_differing_column(const Row& first, const Row& second) {
  std::optional<std::size_t> differing_column;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i] == second[i]) continue;
    if (differing_column) return std::nullopt;
    differing_column = i;
  }
  return differing_column;
}

}  // namespace

PooledModels::PooledModels(const StoreReader& reader, const AnalysisTables& tables) : reader_(reader) {
  const auto table = tables.read_table({.source = "model_weights", .condition = "subject IS NULL"});
  const auto find_column_index = [&](std::string_view name) {
    return std::ranges::find(table.columns, name) - table.columns.begin();
  };
  const auto label_column_count = find_column_index("band") + 1;
  label_columns_.assign(table.columns.begin(), table.columns.begin() + label_column_count);
  for (const auto& row : table.rows) {
    models_.push_back(
        {Row(row.begin(), row.begin() + label_column_count), std::get<std::string>(row[find_column_index("model")])});
  }
}

Cube PooledModels::load_cube(const Model& model) const {
  return deserialize_cube(reader_.read_blob(reader_.find_job_with_blob(model.id), model.id));
}

Table PooledModels::make_labelled_table(const std::string& name, const std::vector<std::string>& columns) const {
  Table table{name, label_columns_};
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
  return table;
}

Table PooledModels::compute_group_differences(const std::vector<std::string>& between_factors,
                                              std::size_t connection_count) const {
  auto table =
      make_labelled_table("group_differences", {"difference", "pre_x", "pre_y", "pre_z", "post_x", "post_y", "post_z"});
  for (auto later = models_.begin(); later != models_.end() && table.rows.size() <= max_page_rows; ++later) {
    std::optional<Cube> cube;
    for (auto earlier = models_.begin(); earlier != later; ++earlier) {
      const auto factor_index = find_only_differing_column(earlier->label, later->label);
      if (!factor_index || std::ranges::count(between_factors, label_columns_[*factor_index]) == 0) continue;
      if (!cube) cube = load_cube(*later);
      auto label = later->label;
      std::get<std::string>(label[*factor_index]) += " - " + std::get<std::string>(earlier->label[*factor_index]);
      for (const auto& [pre, post, weight_difference, local_difference] :
           find_largest_differences(load_cube(*earlier), *cube, connection_count)) {
        const auto& pre_position = cube->neurons[pre];
        const auto& post_position = cube->neurons[post];
        auto& row = table.rows.emplace_back(label);
        row.insert(row.end(), {weight_difference, pre_position.x, pre_position.y, pre_position.z, post_position.x,
                               post_position.y, post_position.z});
      }
    }
  }
  return table;
}

Table PooledModels::compute_strong_synapses() const {
  auto table = make_labelled_table("strong_synapses", {"least_weight", "neuron_counts"});
  for (const auto& model : models_) {
    const auto cube = load_cube(model);
    const double min_weight = compute_weight_histograms(cube).cube_bins.back().lower_edge;
    std::vector<std::size_t> strong_synapse_counts(cube.neurons.size());
    for (const auto& [pre, post, weight] : cube.get_cube_synapses()) {
      if (weight / weight_unit < min_weight) continue;
      ++strong_synapse_counts[pre];
      ++strong_synapse_counts[post];
    }
    auto& row = table.rows.emplace_back(model.label);
    row.insert(row.end(), {min_weight, fmt::to_string(fmt::join(strong_synapse_counts, " "))});
  }
  return table;
}

}  // namespace spikestudy::report
