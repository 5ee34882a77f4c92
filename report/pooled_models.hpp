#pragma once

#include "spikestudy/cube/cube.hpp"
#include "tables.hpp"

namespace spikestudy::report {

/// The stored models of an analysis's pooled samples, and the tables that only the report derives from them.
class PooledModels {
 public:
  PooledModels(const StoreReader& reader, const AnalysisTables& tables);

  /// Returns a table like `connection_differences` for the pairs of groups that differ in exactly one of
  /// `between_factors`. Stops at the first model after the table exceeds `max_page_rows` rows.
  Table compute_group_differences(const std::vector<std::string>& between_factors, std::size_t connection_count) const;

  /// Returns one row per model. A cube synapse is strong if its weight is at least `least_weight`, the lower edge of
  /// the last bin of `weight_histograms`. `neuron_counts` has each neuron's number of strong incoming and outgoing
  /// synapses, separated by spaces.
  Table compute_strong_synapses() const;

 private:
  struct Model {
    Row label;
    std::string id;
  };

  Cube load_cube(const Model& model) const;
  Table make_labelled_table(const std::string& name, const std::vector<std::string>& columns) const;

  const StoreReader& reader_;
  std::vector<std::string> label_columns_;  ///< The subset, the cell and the band.
  std::vector<Model> models_;
};

}  // namespace spikestudy::report
