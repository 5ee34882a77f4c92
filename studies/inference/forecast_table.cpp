#include "forecast_table.hpp"

#include <fmt/format.h>

#include <cmath>

namespace spikestudy {

Table make_forecast_table(const InferencePlan& inference_plan,
                          std::span<const std::optional<SamplePrediction>> predictions,
                          const ValidationResults& validation) {
  const auto& dataset = inference_plan.samples.dataset;
  Table table;
  table.columns = {"subject", "file", "origin_s", "target_s", "last_value", "truth", "predicted"};
  if (!validation.score_cells.empty()) table.columns.emplace_back("validated_skill");
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    const auto& origin = inference_plan.origins[i];
    const auto& segment = dataset.samples[i].segments.front();
    table.rows.push_back({origin.subject, origin.file, dataset.get_origin_time_s(segment),
                          dataset.get_target_time_s(segment), origin.last_value, origin.true_target,
                          predictions[i] ? Cell(origin.last_value + predictions[i]->value) : Cell()});
    if (!validation.score_cells.empty()) table.rows.back().emplace_back(validation.get_score("skill"));
  }
  return table;
}

std::string describe_validated_skill(const ValidationResults& validation) {
  const double skill = validation.get_score("skill");
  const double p = validation.get_score("p");
  const auto test_text = std::isnan(p) ? "The skill was not tested."
                                       : fmt::format("It is {} than persistence (p = {:.2g}).",
                                                     p >= 0.05   ? "not significantly better"
                                                     : skill > 0 ? "better"
                                                                 : "worse",
                                                     p);
  return fmt::format("On the study's held-out data, this forecast has a skill of {:.2f} and an RMSE of {:.3g}. {}",
                     skill, validation.get_score("rmse"), test_text);
}

}  // namespace spikestudy
