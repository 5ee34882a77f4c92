#include "site_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/covariates.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/connectivity/sites.hpp"
#include "spikestudy/geometry/electrodes.hpp"
#include "spikestudy/statistics/anova.hpp"
#include "spikestudy/statistics/comparisons.hpp"

namespace spikestudy {
namespace {

/// Sites ordered by hemisphere and then by site index.
using SiteMap = std::map<std::pair<Hemisphere, std::size_t>, SiteChannels>;

void add_site_channel(SiteMap& sites, Hemisphere hemisphere, std::size_t site_index, const std::string& site,
                      std::size_t channel_index) {
  sites.try_emplace({hemisphere, site_index}, SiteChannels{get_enum_name(hemisphere), site})
      .first->second.channel_indices.push_back(channel_index);
}

/// Returns the size of `channels` if `name` selects none. Only bipolar derivations have a reference in their name, and
/// the variables of a series match only by their exact names.
std::size_t find_site_channel_index(const Dataset& dataset, const std::string& name) {
  const auto& channels = dataset.channel_names;
  const auto exact_match = std::ranges::find(channels, name);
  if (exact_match != channels.end() || dataset.preprocessing.kind == DataKind::series)
    return exact_match - channels.begin();
  const auto parsed_name = parse_channel_label(name);
  const auto match = std::ranges::find(channels, parsed_name, parse_channel_label);
  if (match != channels.end()) return match - channels.begin();
  return std::ranges::find(channels, ChannelLabel{parsed_name.electrode, ""}, parse_channel_label) - channels.begin();
}

std::vector<SiteChannels> find_sites(const AnalysisContext& context, const SamplePlan& sample_plan,
                                     DiagnosticList& diagnostics) {
  const auto& dataset = sample_plan.dataset;
  const auto& scalp_channels = sample_plan.scalp_channels;
  const auto& custom_sites = context.analysis.connectivity.sites;
  SiteMap sites;
  for (std::size_t channel_index = 0; channel_index < scalp_channels.size() && custom_sites.empty(); ++channel_index) {
    if (const auto scalp_site = find_scalp_site(scalp_channels[channel_index])) {
      add_site_channel(sites, scalp_site->hemisphere, static_cast<std::size_t>(scalp_site->site),
                       get_enum_name(scalp_site->site), channel_index);
    }
  }
  std::set<std::size_t> assigned_channels;
  for (std::size_t site_index = 0; site_index < custom_sites.size() && !dataset.channel_names.empty(); ++site_index) {
    const auto& [site, names] = custom_sites[site_index];
    for (const auto& name : names) {
      const bool is_series = dataset.preprocessing.kind == DataKind::series;
      const std::size_t channel_index = find_site_channel_index(dataset, name);
      const auto add_site_error = [&, location = context.format_location("sites." + custom_sites[site_index].first)](
                                      const std::string& message) {
        diagnostics.add(location, fmt::format("\"{}\" {}", name, message));
      };
      if (channel_index == dataset.channel_names.size()) {
        add_site_error("is not among the channels used; " + format_suggestion(name, dataset.channel_names));
        continue;
      }
      const auto hemisphere =
          find_hemisphere(scalp_channels.empty() ? Electrode{name, dataset.positions[channel_index], true}
                                                 : scalp_channels[channel_index]);
      if (!hemisphere && !is_series) {
        add_site_error("lies on the midline, and so in neither hemisphere");
      } else if (!assigned_channels.insert(channel_index).second) {
        add_site_error("is in two sites");
      } else if (is_series) {
        sites.try_emplace({Hemisphere(), site_index}, SiteChannels{"both", site})
            .first->second.channel_indices.push_back(channel_index);
      } else {
        add_site_channel(sites, *hemisphere, site_index, site, channel_index);
      }
    }
  }
  std::vector<SiteChannels> ordered_sites;
  for (auto& site : sites) ordered_sites.push_back(std::move(site.second));
  return ordered_sites;
}

std::vector<std::vector<double>> read_scores(const AnalysisContext& context, const SamplePlan& sample_plan,
                                             const std::string& name) {
  const auto& table = context.get_manifest_table();
  const auto column = table.find_column(name);
  if (!column)
    throw InputError("", fmt::format("the manifest has no column \"{}\"; {}", name,
                                     format_suggestion(name, table.get_column_names())));
  std::vector scores(sample_plan.cohort.subjects.size(), std::vector(sample_plan.cohort.cells.size(), undefined_value));
  for (const auto& [cell, recording_condition] : sample_plan.conditions_by_cell) {
    scores[cell.first][cell.second] =
        table.get_optional_number(recording_condition.row, *column).value_or(undefined_value);
  }
  for (std::size_t i = 0; i < sample_plan.origins.size(); ++i) {
    const auto& sample = sample_plan.dataset.samples[i];
    const auto row = sample_plan.origins[i].recording_condition.row;
    const auto score = table.get_optional_number(row, *column);
    if (score && *score != scores[sample.subject_index][sample.cell_index]) {
      throw InputError(table.format_location(row, *column),
                       "differs from another row of the same subject and cell, which has only one model to correlate "
                       "it with; use one value per subject and cell");
    }
  }
  return scores;
}

void check_weight_tests(const AnalysisContext& context, const SamplePlan& sample_plan,
                        const WeightAnalysisConfig& analysis_config, const std::string& prefix,
                        DiagnosticList& diagnostics) {
  const auto& cohort = sample_plan.cohort;
  const auto run_check = [&](const std::string& key, const auto& test) {
    DiagnosticList test_diagnostics;
    test_diagnostics.catch_errors("", test);
    for (const auto& diagnostic : test_diagnostics.get_all())
      diagnostics.add(context.format_location(key), prefix + diagnostic.message);
    return test_diagnostics.get_all().empty();
  };
  Random random(0);
  const auto make_random_table = [&](const std::vector<SiteChannels>& sites) {
    auto table = make_site_table(cohort, analysis_config);
    for (const auto& entry : sample_plan.conditions_by_cell) {
      for (const auto& site : sites)
        add_site_value(table, cohort, entry.first.first, entry.first.second, site, random.draw_uniform());
    }
    return table;
  };
  if (analysis_config.tests.runs_anova && cohort.subjects.size() == 1) {
    diagnostics.add(context.format_location("anova"),
                    prefix + "an ANOVA needs several subjects; set \"anova\" to false");
    return;
  }
  const AnovaDesign design{cohort.within_factors, cohort.between_factors};
  const auto check_anova = [&] {
    auto table = make_random_table({{}});
    table.covariates.clear();
    auto design_diagnostics = validate_anova_design(table, design);
    for (auto& diagnostic : design_diagnostics)
      diagnostic.message += fmt::format(" (in {})", context.get_manifest_table().get_path().string());
    if (!design_diagnostics.empty()) throw InputError(design_diagnostics);
  };
  const bool has_factors = !cohort.within_factors.empty() || !cohort.between_factors.empty();
  if (analysis_config.tests.runs_anova && has_factors &&
      !run_check(cohort.within_factors.empty() ? "between" : "within", check_anova))
    return;
  if (!sample_plan.is_complete) return;

  const auto table = make_random_table(analysis_config.get_tested_sites());
  const auto site_design = analysis_config.make_anova_design(cohort);
  if (analysis_config.tests.runs_anova && site_design.has_factors() && !table.covariates.empty() &&
      !run_check("covariates", [&] { compute_adjusted_means(table, site_design, {}); }))
    return;
  for (const auto& conditioning_factors : analysis_config.tests.simple_effects) {
    run_check("simple_effects", [&] { compute_simple_effects(table, site_design, conditioning_factors); });
  }
  for (const auto& comparison : analysis_config.tests.pairwise) {
    run_check("pairwise", [&] { compute_pairwise_tests(table, comparison.factor, comparison.conditioning_factors); });
  }
}

}  // namespace

RouteOptions resolve_route_options(const AnalysisContext& context, const SamplePlan& sample_plan,
                                   DiagnosticList& diagnostics) {
  const auto& options = context.analysis.connectivity;
  const auto location = context.format_location("routes.from");
  if (options.routes.channel_names.empty() && options.routes.limits != RouteLimits())
    diagnostics.add(location, "is required; name the channels whose routes to trace");
  if (options.routes.channel_names.empty() || !sample_plan.is_complete) return {};
  if (!options.trains_group_models)
    diagnostics.add(location, R"(routes are traced in the group models; set "group_models" to true)");
  const auto& channel_names = sample_plan.dataset.channel_names;
  RouteOptions routes{.limits = options.routes.limits};
  for (const auto& name : options.routes.channel_names) {
    const std::size_t index = find_site_channel_index(sample_plan.dataset, name);
    if (index == channel_names.size()) {
      diagnostics.add(location, fmt::format("\"{}\" is not among the channels used; {}", name,
                                            format_suggestion(name, channel_names)));
      continue;
    }
    append_unique(routes.channel_names, channel_names[index]);
  }
  return routes;
}

WeightAnalysisConfig plan_weight_analysis(const AnalysisContext& context, const SamplePlan& sample_plan,
                                          const std::string& prefix, DiagnosticList& diagnostics) {
  const auto& options = context.analysis.connectivity;
  WeightAnalysisConfig analysis_config{"", sample_plan.dataset.preprocessing.kind, sample_plan.dataset.channel_names,
                                       find_sites(context, sample_plan, diagnostics), options.tests};
  for (const auto& name : options.correlated_columns) {
    diagnostics.catch_errors(context.format_location("correlate"), [&] {
      analysis_config.scores.emplace_back(name, read_scores(context, sample_plan, name));
    });
  }
  if (sample_plan.is_complete && !options.correlated_columns.empty() && analysis_config.sites.empty()) {
    diagnostics.add(context.format_location("correlate"), "no channel belongs to a site; name some in \"sites\"");
  }
  diagnostics.catch_errors("", [&] { analysis_config.covariates = read_covariates(context, sample_plan); });
  check_weight_tests(context, sample_plan, analysis_config, prefix, diagnostics);
  return analysis_config;
}

}  // namespace spikestudy
