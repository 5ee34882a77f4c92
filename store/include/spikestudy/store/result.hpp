#pragma once

#include <string>
#include <vector>

#include "spikestudy/common/hash.hpp"
#include "spikestudy/common/table.hpp"

namespace spikestudy {

/// A large binary output of a job, such as a trained model. It is stored, but not passed to dependent jobs.
struct Blob {
  std::string name;  ///< Unique within its job.
  std::string bytes;
};

/// The output of one job.
struct Result {
  std::string value;  ///< JSON that is passed to dependent jobs.
  std::vector<Blob> blobs;
  /// Each table's rows appear in the view of the same name. A table's columns may differ between jobs, because analyses
  /// have different factors.
  std::vector<Table> tables;
  Hash checksum{};  ///< Covers the members above, except real numbers, whose last bits vary between CPUs.
};

}  // namespace spikestudy
