#include "spikestudy/common/error.hpp"

#include <algorithm>

namespace spikestudy {
namespace {

std::string format_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const auto& diagnostic : diagnostics) text += (text.empty() ? "" : "\n") + diagnostic.to_string();
  return text;
}

}  // namespace

InputError::InputError(std::string location, std::string message)
    : InputError(std::vector<Diagnostic>{{std::move(location), std::move(message)}}) {}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(format_diagnostics(diagnostics)), diagnostics_(std::move(diagnostics)) {}

void DiagnosticList::add(std::string location, std::string message) {
  Diagnostic diagnostic{std::move(location), std::move(message)};
  if (std::ranges::find(diagnostics_, diagnostic) == diagnostics_.end()) diagnostics_.push_back(std::move(diagnostic));
}

void DiagnosticList::throw_if_any() const {
  if (!diagnostics_.empty()) throw InputError(diagnostics_);
}

}  // namespace spikestudy
