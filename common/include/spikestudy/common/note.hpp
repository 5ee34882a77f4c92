#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// A message that is stored with a study's results. Checksums cover `code` and `values` but not `text`, so the text can
/// be reworded without invalidating any store.
struct Note {
  std::string code;                 ///< Identifies the message in every version, so it must never change.
  std::vector<std::string> values;  ///< The data that the text mentions, in order.
  std::string text;

  Fields fields() { return {{"code", code}, {"values", values}, {"text", text, {}, {}, true}}; }
  auto operator<=>(const Note&) const = default;
};

/// The result of a job that writes rows of the table `notes`. Each Note::text is stored in its row.
struct NoteList {
  std::vector<Note> notes;

  Fields fields() { return {{"notes", notes}}; }
};

/// An argument of make_note() that is itself message text. It is formatted, but is not one of Note::values.
struct MessageText {
  std::string_view text;
};

namespace detail {

/// Returns by value, because fmt accepts a view such as fmt::join() only as an rvalue.
template <class T>
auto get_format_argument(const T& argument) {
  if constexpr (std::is_same_v<T, MessageText>) {
    return argument.text;
  } else {
    return argument;
  }
}

template <class T>
using FormatArgument = decltype(get_format_argument(std::declval<T>()));

template <class T>
void append_note_value(std::vector<std::string>& values, const T& argument) {
  if constexpr (std::is_floating_point_v<T>) {
    values.push_back(fmt::format("{:.6g}", argument));  // The last bits can differ between CPUs.
  } else if constexpr (!std::is_same_v<T, MessageText>) {
    values.push_back(fmt::format("{}", get_format_argument(argument)));
  }
}

}  // namespace detail

/// Formats the text as fmt::format() does, and records `arguments` as the note's values.
template <class... Arguments>
Note make_note(std::string code, fmt::format_string<detail::FormatArgument<Arguments>...> format,
               const Arguments&... arguments) {
  Note note{std::move(code), {}, fmt::format(format, detail::get_format_argument(arguments)...)};
  (detail::append_note_value(note.values, arguments), ...);
  return note;
}

}  // namespace spikestudy
