#pragma once

// A struct declares its parameters once, in a member function `Fields fields()`:
//
//   struct Dynamics {
//     double threshold = 0.5;
//     Fields fields() { return {{"threshold", threshold, "Potential at which a neuron fires.", greater_than(0)}}; }
//   };
//
// Study-file parsing, job keys, command-line options and the reference page are all derived from that declaration.
// An enum field requires a function `Choices choices(TheEnum)` in the enum's namespace that lists its names in order.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace spikestudy {

/// The interval of numbers that a field accepts. For a list, it applies to each element.
struct Range {
  double lower_bound = -std::numeric_limits<double>::infinity();
  double upper_bound = std::numeric_limits<double>::infinity();
  bool excludes_lower_bound = false;
};
/// Range factories for use in `fields()`. All bounds are inclusive, except the lower bound of greater_than().
constexpr Range at_least(double lower_bound) { return {.lower_bound = lower_bound}; }
constexpr Range between(double lower_bound, double upper_bound) {
  return {.lower_bound = lower_bound, .upper_bound = upper_bound};
}
constexpr Range greater_than(double lower_bound, double upper_bound = std::numeric_limits<double>::infinity()) {
  return {lower_bound, upper_bound, true};
}

/// The names of an enum's values, in the order of the enumerators.
using Choices = std::vector<std::string>;

/// A map from strings to values that keeps insertion order. It represents a JSON object with user-defined keys.
template <class T>
using OrderedMap = std::vector<std::pair<std::string, T>>;

/// Returns the value for `key`. If `key` is absent, first appends a value-initialized entry.
template <class T>
T& get_or_insert(OrderedMap<T>& values, const std::string& key) {
  const auto iterator = std::ranges::find(values, key, &OrderedMap<T>::value_type::first);
  return iterator != values.end() ? iterator->second : values.emplace_back(key, T{}).second;
}

template <class Descriptor>
class Method;

struct Field;
using Fields = std::vector<Field>;

/// A type-erased reference to a value of any type that a field can have. The value must outlive the reference.
struct ValueRef {
  struct Integer {
    std::function<std::int64_t()> get;
    std::function<void(std::int64_t)> set;
    Range limits;
  };
  struct Choice {
    Integer index;
    Choices names;
  };
  struct Optional {
    bool has_value;
    std::function<ValueRef()> get_or_emplace;  ///< Default-constructs the value if it is absent.
    std::function<void()> reset;
    ValueRef (*get_placeholder)();  ///< Returns a reference to a static placeholder of the contained type.
  };
  struct List {
    std::size_t size;
    std::function<ValueRef(std::size_t)> at;
    std::function<void(std::size_t)> resize;
  };
  struct Map {
    std::vector<std::string> keys;
    std::function<ValueRef(const std::string&)> at;  ///< Inserts the key if it is absent.
  };
  struct Object {
    std::function<Fields()> fields;
    Fields (*get_default_fields)() = nullptr;  ///< The fields of a default-constructed object of the same type.
  };

  ValueRef(bool& value) : target(&value) {}
  ValueRef(double& value) : target(&value) {}
  ValueRef(std::string& value) : target(&value) {}

  template <std::integral T>
  ValueRef(T& value)
      : target(make_integer_ref(value, between(static_cast<double>(std::numeric_limits<T>::min()),
                                               std::min(static_cast<double>(std::numeric_limits<T>::max()), 0x1p53)))) {
  }

  template <class T>
    requires std::is_enum_v<T>
  ValueRef(T& value) : target(Choice{make_integer_ref(value, {}), choices(value)}) {}

  template <class Descriptor>
  ValueRef(Method<Descriptor>& value)
      : target(Choice{{[&value] { return static_cast<std::int64_t>(value.get_index()); },
                       [&value](std::int64_t index) { value = *Descriptor::get_registry()[index]; },
                       {}},
                      choices(value)}) {}

  template <class T>
  ValueRef(std::optional<T>& value)
      : target(Optional{value.has_value(), [&value] { return ValueRef(value ? *value : value.emplace()); },
                        [&value] { value.reset(); }, get_placeholder<T>}) {}

  template <class T>
  ValueRef(std::vector<T>& values)
      : target(List{values.size(), [&values](std::size_t i) { return ValueRef(values[i]); },
                    [&values](std::size_t size) { values = std::vector<T>(size); }}) {}

  template <class T>
  ValueRef(OrderedMap<T>& values) : target(make_map_ref(values)) {}

  template <class T>
    requires requires(T& object) { object.fields(); }
  ValueRef(T& value) : target(Object{[&value] { return value.fields(); }, get_default_fields<T>}) {}

  /// Returns this reference or, for an optional, a placeholder of the contained type. Use the result only to inspect
  /// the type, never to read or set the value.
  ValueRef get_underlying_type() const {
    const auto* optional = std::get_if<Optional>(&target);
    return optional != nullptr ? optional->get_placeholder() : *this;
  }
  /// Returns the accepted names of an enum or optional enum, and an empty list for any other type.
  Choices list_choices() const {
    const auto underlying_type = get_underlying_type();
    const auto* choice = std::get_if<Choice>(&underlying_type.target);
    return choice != nullptr ? choice->names : Choices();
  }

  std::variant<bool*, double*, std::string*, Integer, Choice, Optional, List, Map, Object> target;

 private:
  template <class T>
  static ValueRef get_placeholder() {
    static T value{};
    return value;
  }

  template <class T>
  static Fields get_default_fields() {
    static T value{};
    return value.fields();
  }

  template <class T>
  static Integer make_integer_ref(T& value, Range limits) {
    return {[&value] { return static_cast<std::int64_t>(value); },
            [&value](std::int64_t number) { value = static_cast<T>(number); }, limits};
  }

  template <class T>
  static Map make_map_ref(OrderedMap<T>& values) {
    Map result{{}, [&values](const std::string& key) { return ValueRef(get_or_insert(values, key)); }};
    for (const auto& entry : values) result.keys.push_back(entry.first);
    return result;
  }
};

/// The declaration of one parameter: its JSON key (`name`), its storage, its help text and its valid range.
struct Field {
  std::string_view name;
  ValueRef value_ref;
  std::string_view help = {};  ///< One or two sentences for users, with units. Empty for internal fields.
  Range range = {};
  /// Omits the field from serialized JSON while it has its default value, so that adding it changes no job key.
  bool omit_if_default = false;
};

/// Concatenates two field lists, for a struct that exposes the fields of another struct at its top level.
inline Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Returns the name of `value` in `choices()`. Throws std::out_of_range if it has none.
template <class Enum>
  requires std::is_enum_v<Enum>
std::string get_enum_name(Enum value) {
  return choices(value).at(static_cast<std::size_t>(value));
}

}  // namespace spikestudy
