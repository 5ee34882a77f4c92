#pragma once

#include "spikestudy/results/wide_format.hpp"
#include "spikestudy/store/lineage.hpp"

namespace spikestudy {

/// Selects rows of a result table.
struct TableRequest {
  std::string table;
  std::string study;     ///< Empty for all studies.
  std::string analysis;  ///< Empty for all complete analyses. Otherwise only the columns of this one are returned.
  Names where;           ///< Conditions such as "band=alpha,theta", which must all hold.
};

struct ExportRequest {
  TableRequest rows;
  std::string model;  ///< A model's id, for the tables `neurons` and `synapses`.
  WideOptions wide;   ///< Applied if `wide.factors` is not empty.
};

/// Returns the requested rows, in an order that does not depend on the run. Throws InputError for an unknown table,
/// column, level or model.
Table export_table(const StoreReader& reader, const ExportRequest& request);

/// Returns the lineage of the jobs that wrote the requested rows. Throws InputError if there are no such rows.
Lineage trace_table(const StoreReader& reader, const TableRequest& request);

/// Returns a note for each incomplete analysis of `study`, or of all studies if that is empty. Result tables have none
/// of the rows of such an analysis.
std::vector<std::string> describe_incomplete_analyses(const StoreReader& reader, const std::string& study = "");

}  // namespace spikestudy
