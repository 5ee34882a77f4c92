#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "database.hpp"

namespace spikestudy::sql {
namespace {

/// The values of each argument of an aggregate, from the rows in which no argument is NULL.
using AggregateValues = std::array<std::vector<double>, 2>;

void accumulate_row(sqlite3_context* context, int argument_count, sqlite3_value** values) {
  const std::span arguments(values, argument_count);
  for (auto* value : arguments) {
    const int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_NULL) return;
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
      sqlite3_result_error(context, "stddev, median and corr require numeric arguments, but were given text", -1);
      return;
    }
  }
  auto** aggregate = static_cast<AggregateValues**>(sqlite3_aggregate_context(context, sizeof(void*)));
  if (aggregate == nullptr) return;
  if (*aggregate == nullptr) *aggregate = new AggregateValues;
  for (int i = 0; i < argument_count; ++i) (**aggregate)[i].push_back(sqlite3_value_double(arguments[i]));
}

/// SQLite converts the NaN of an undefined statistic to NULL.
template <double (*compute_statistic)(AggregateValues&)>
void finalize_aggregate(sqlite3_context* context) {
  auto** state = static_cast<AggregateValues**>(sqlite3_aggregate_context(context, 0));
  const std::unique_ptr<AggregateValues> aggregate(state != nullptr ? *state : nullptr);
  if (aggregate) sqlite3_result_double(context, compute_statistic(*aggregate));
}

double compute_covariance(const std::vector<double>& x, const std::vector<double>& y) {
  // Values are shifted by the first one, so that the variance of a constant is exactly zero.
  const auto count = static_cast<double>(x.size());
  const auto compute_shifted_mean = [count](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0,
                           [&](double sum, double value) { return sum + (value - values[0]); }) /
           count;
  };
  const double mean_x = compute_shifted_mean(x);
  const double mean_y = compute_shifted_mean(y);
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - x[0] - mean_x) * (y[i] - y[0] - mean_y);
  return sum / (count - 1);
}

double compute_stddev(AggregateValues& aggregate) { return std::sqrt(compute_covariance(aggregate[0], aggregate[0])); }

double compute_correlation(AggregateValues& aggregate) {
  const auto& [x, y] = aggregate;
  return compute_covariance(x, y) / std::sqrt(compute_covariance(x, x) * compute_covariance(y, y));
}

double compute_median(AggregateValues& aggregate) {
  auto& x = aggregate[0];
  std::ranges::sort(x);
  return std::midpoint(x[(x.size() - 1) / 2], x[x.size() / 2]);
}

}  // namespace

void register_aggregates(SQLite::Database& database) {
  database.createFunction("stddev", 1, true, nullptr, nullptr, accumulate_row, finalize_aggregate<compute_stddev>);
  database.createFunction("median", 1, true, nullptr, nullptr, accumulate_row, finalize_aggregate<compute_median>);
  database.createFunction("corr", 2, true, nullptr, nullptr, accumulate_row, finalize_aggregate<compute_correlation>);
}

}  // namespace spikestudy::sql
