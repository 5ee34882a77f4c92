#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace spikestudy {

/// One error in the user's input.
struct Diagnostic {
  /// The file and the line, key or channel in it. Empty if the caller supplies the location.
  std::string location;
  std::string message;  ///< The cause of the error and, if there is one, the fix.

  /// Returns "location: message", or only the message if `location` is empty.
  std::string to_string() const { return location.empty() ? message : location + ": " + message; }
  bool operator==(const Diagnostic&) const = default;
};

/// An error in the user's input, as opposed to a bug. `what()` has one line per diagnostic.
class InputError : public std::runtime_error {
 public:
  InputError(std::string location, std::string message);
  explicit InputError(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& get_diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// Collects diagnostics, so that all input errors are reported together.
class DiagnosticList {
 public:
  /// Appends a diagnostic, unless the list already has one with the same `location` and `message`.
  void add(std::string location, std::string message);

  /// Runs `action`, and adds the diagnostics of any InputError that it throws. Diagnostics without a location get
  /// `default_location`. Returns whether `action` succeeded. Other exceptions propagate.
  template <class Action>
  bool catch_errors(const std::string& default_location, const Action& action) {
    try {
      action();
      return true;
    } catch (const InputError& error) {
      for (const auto& diagnostic : error.get_diagnostics())
        add(diagnostic.location.empty() ? default_location : diagnostic.location, diagnostic.message);
      return false;
    }
  }

  const std::vector<Diagnostic>& get_all() const { return diagnostics_; }
  /// Throws an InputError with all diagnostics, unless the list is empty.
  void throw_if_any() const;

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace spikestudy
