#pragma once

#include "runtime/table_writer.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {

/// The method that forecasts the last observed value.
constexpr const char* persistence_method = "persistence";

/// Writes the tables of one validation of a forecast.
class ForecastTableWriter {
 public:
  /// Every row begins with `key_columns`, into which the column `method` is inserted after the first.
  ForecastTableWriter(TableWriter& tables, const Cohort& cohort, Record key_columns)
      : tables_(tables), cohort_(cohort), key_columns_(std::move(key_columns)) {}

  /// Adds one method's predicted changes for the test samples of a fold to the table `forecasts`. The folds must be
  /// added in order. The first call for each fold also adds persistence.
  void add_forecasts(const std::string& method, std::size_t fold_index, const Dataset& dataset,
                     const CrossValidationDesign& design, std::span<const std::size_t> sample_indices,
                     std::span<const double> predicted_changes);

  /// Writes `forecast_scores` and, if `cube_name` is among the methods and `is_degenerate` is false,
  /// `method_comparisons`. Returns the root mean squared error of each method.
  OrderedMap<double> write_scores(const std::string& cube_name, bool is_degenerate);

 private:
  Record make_key_columns(const std::string& method) const;

  TableWriter& tables_;
  const Cohort& cohort_;
  Record key_columns_;
  std::optional<std::size_t> last_fold_index_;
  std::size_t max_window_length_ = 0;
  std::size_t horizon_ = 0;
  bool has_dates_ = false;
  std::vector<std::size_t> origins_;  ///< One per forecast, like `subject_indices_` and each list of squared errors.
  std::vector<std::size_t> subject_indices_;
  OrderedMap<std::vector<double>> squared_errors_;  ///< By method.
};

}  // namespace spikestudy
