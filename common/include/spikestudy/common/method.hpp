#pragma once

// Extension points. Each kind of method, such as a readout or a sampler, has a descriptor struct with the members
//
//   MethodInfo info;
//   static std::span<const Descriptor* const> get_registry();
//
// and with whatever functions and properties its callers need. docs/architecture.md describes how to add a method.

#include <algorithm>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// A numeric study-file key that belongs to one method. It enters job keys only if it differs from its default.
struct MethodParameter {
  std::string_view name;  ///< Unique within the section of the study file.
  double default_value = 0;
  std::string_view help;
  Range range = {};
};

/// The metadata of a method, for study files, the reference page and the report.
struct MethodInfo {
  std::string_view name;         ///< Used in study files, job keys and result tables, so it must never change.
  std::string_view label;        ///< A few words, for figures.
  std::string_view description;  ///< A noun phrase, for the reference page and the report's methods text.
  std::initializer_list<MethodParameter> parameters = {};
};

/// A study-file choice among the registered descriptors. The default is the first.
template <class Descriptor>
class Method {
 public:
  Method() = default;
  /// Throws std::logic_error if `descriptor` is not registered.
  Method(const Descriptor& descriptor) {
    const auto registry = Descriptor::get_registry();
    index_ = std::ranges::find(registry, &descriptor) - registry.begin();
    if (index_ == registry.size()) throw std::logic_error("unregistered method: " + std::string(descriptor.info.name));
  }

  const Descriptor* operator->() const { return Descriptor::get_registry()[index_]; }
  std::size_t get_index() const { return index_; }
  std::string get_name() const { return std::string((*this)->info.name); }

  friend auto operator<=>(const Method&, const Method&) = default;

 private:
  std::size_t index_ = 0;
};

template <class Descriptor>
std::vector<MethodInfo> list_methods() {
  std::vector<MethodInfo> methods;
  for (const auto* descriptor : Descriptor::get_registry()) methods.push_back(descriptor->info);
  return methods;
}

template <class Descriptor>
Choices choices(Method<Descriptor> /*method*/) {
  Choices names;
  for (const auto* descriptor : Descriptor::get_registry()) names.emplace_back(descriptor->info.name);
  return names;
}

/// The values of the MethodInfo::parameters of all registered descriptors.
template <class Descriptor>
class MethodParameterValues {
 public:
  MethodParameterValues() {
    for (const auto* descriptor : Descriptor::get_registry()) {
      for (const auto& parameter : descriptor->info.parameters) {
        entries_.push_back({descriptor, &parameter, parameter.default_value});
      }
    }
  }

  /// Throws std::logic_error if no descriptor declares a parameter `name`.
  double get_value(std::string_view name) const {
    const auto entry = std::ranges::find(entries_, name, [](const Entry& other) { return other.parameter->name; });
    if (entry == entries_.end()) throw std::logic_error("undeclared method parameter: " + std::string(name));
    return entry->value;
  }

  /// Returns a copy in which the parameters of all other methods have their defaults.
  MethodParameterValues select_method(Method<Descriptor> method) const {
    auto selected = *this;
    for (auto& entry : selected.entries_) {
      if (method != *entry.descriptor) entry.value = entry.parameter->default_value;
    }
    return selected;
  }

  Fields fields() {
    Fields result;
    for (auto& [descriptor, parameter, value] : entries_) {
      result.emplace_back(parameter->name, value, parameter->help, parameter->range, /*omit_if_default=*/true);
    }
    return result;
  }
  bool operator==(const MethodParameterValues&) const = default;

 private:
  struct Entry {
    const Descriptor* descriptor;
    const MethodParameter* parameter;
    double value;

    bool operator==(const Entry&) const = default;
  };

  std::vector<Entry> entries_;
};

}  // namespace spikestudy
