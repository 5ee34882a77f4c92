#pragma once

// The conditions under which each key of a study file takes effect.

#include <optional>

#include "planning/analysis_context.hpp"

namespace spikestudy {

/// Why a key has no effect.
struct UnusedKeyCause {
  std::string description;  ///< Completes "has no effect, because ...".
  /// The keys whose values disable the key, relative to the analysis.
  std::vector<std::string> controlling_keys;
};

/// Returns why `key`, a path such as "readout.k", has no effect in the analysis, or std::nullopt if it has an effect.
/// `sections` is used instead of the sections in `context`.
std::optional<UnusedKeyCause> find_unused_key_cause(const AnalysisContext& context, const Sections& sections,
                                                    const std::string& key);

/// Returns whether the value of `swept_key` can disable `key`.
bool can_disable_key(const std::string& swept_key, const std::string& key);

/// Returns whether find_unused_key_cause() reads the value of `key` itself.
bool is_rule_value_dependent(const std::string& key);

}  // namespace spikestudy
