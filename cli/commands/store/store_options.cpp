#include "store_options.hpp"

#include <fmt/format.h>

#include "spikestudy/results/export.hpp"

namespace spikestudy::cli {

void warn_about_incomplete_analyses(const StoreReader& reader, const std::string& study) {
  for (const auto& note : describe_incomplete_analyses(reader, study)) fmt::print(stderr, "note: {}\n", note);
}

}  // namespace spikestudy::cli
