#pragma once

#include "spikestudy/results/row_filter.hpp"

namespace spikestudy {

struct WideOptions {
  Names factors;
  Names id_columns{"subject"};
  Names value_columns;

  Fields fields() {
    return {
        {"wide", factors,
         "Pivot to wide format, with a column for each combination of these factors' levels, as SPSS and JASP need."},
        {"by", id_columns, "With --wide: the columns that identify a row."},
        {"values", value_columns, "With --wide: the measures to pivot. Default: all columns that vary within a row."}};
  }
};

/// Returns a row for each combination of `options.id_columns`, with the columns that are constant within it, and then a
/// column such as weight_T1_alpha for each value and cell. Throws InputError if a cell would get two values.
Table pivot_wider(const Table& table, const WideOptions& options);

}  // namespace spikestudy
