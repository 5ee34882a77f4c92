#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// The messages that init_study() produces for the user, one line per entry.
struct InitReport {
  /// Describes the recordings that were found.
  std::vector<std::string> observations;
  std::vector<std::string> decisions;  ///< Each guess, and each choice that the data do not determine.
  /// The values that the user must supply. If it is empty, the study was planned without errors.
  std::vector<std::string> required_inputs;
  std::vector<std::string> written_files;  ///< The study file is the last entry.
};

/// Writes study.json and the tables that it references. `data_path` is a directory of recordings, a BIDS dataset, a
/// NeuCube sample directory or a manifest. `version_entities` lists BIDS entities, such as "desc-clean", that select
/// among the versions of a recording. Throws InputError if there are no recordings, or if an output file already
/// exists.
InitReport init_study(const std::filesystem::path& data_path, const std::filesystem::path& output_path,
                      ReadOptions options, std::vector<std::string> version_entities = {});

}  // namespace spikestudy
