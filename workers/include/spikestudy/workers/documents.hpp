#pragma once

// The documents of a job, with their types. A job kind has one TypedDocument, or a struct of them whose member function
// `tie_members()` gives their stored order. That order is part of the job's key, so it must never change. The last
// member may be a vector.

#include <span>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/scheduler/plan.hpp"

namespace spikestudy {

/// A job document that holds a serialized `T`. Copies share the text.
template <class T>
class TypedDocument {
 public:
  TypedDocument() = default;
  explicit TypedDocument(T value) : document_(make_document(serialize_json(std::move(value)))) {}
  /// `document` must hold a serialized `T`.
  static TypedDocument from_untyped(SharedDocument document) {
    TypedDocument typed;
    typed.document_ = std::move(document);
    return typed;
  }

  explicit operator bool() const { return document_ != nullptr; }
  const Document* operator->() const { return document_.get(); }
  const SharedDocument& get_untyped() const { return document_; }
  T parse_text() const { return parse_json<T>(document_->text); }

 private:
  SharedDocument document_;
};

namespace detail {

/// Calls `visitor` for each TypedDocument in `documents`, in stored order. A vector is extended while `has_more()`.
template <class Documents, class Visitor, class HasMore>
void visit_documents(Documents& documents, const Visitor& visitor, const HasMore& has_more) {
  if constexpr (requires { documents.tie_members(); }) {
    std::apply([&](auto&... members) { (visit_documents(members, visitor, has_more), ...); }, documents.tie_members());
  } else if constexpr (requires { documents.emplace_back(); }) {
    for (auto& element : documents) visit_documents(element, visitor, has_more);
    while (has_more()) visit_documents(documents.emplace_back(), visitor, has_more);
  } else {
    visitor(documents);
  }
}

}  // namespace detail

/// Returns the list for Job::documents.
template <class Documents>
std::vector<SharedDocument> flatten_documents(Documents documents) {
  std::vector<SharedDocument> document_list;
  detail::visit_documents(
      documents, [&](const auto& document) { document_list.push_back(document.get_untyped()); }, [] { return false; });
  return document_list;
}

/// The inverse of flatten_documents(). Throws std::runtime_error if `document_list` has the wrong length.
template <class Documents>
Documents read_documents(std::span<const SharedDocument> document_list) {
  Documents documents;
  std::size_t index = 0;
  const auto assign_document = [&]<class T>(TypedDocument<T>& document) {
    if (index < document_list.size()) document = TypedDocument<T>::from_untyped(document_list[index]);
    ++index;
  };
  detail::visit_documents(documents, assign_document, [&] { return index < document_list.size(); });
  if (index != document_list.size()) {
    throw std::runtime_error("a job has " + std::to_string(document_list.size()) + " documents, but its kind needs " +
                             std::to_string(index));
  }
  return documents;
}

/// The result holds non-owning pointers to the documents of `task`, which must outlive it.
template <class Documents>
Documents read_documents(const Task& task) {
  std::vector<SharedDocument> document_list;
  document_list.reserve(task.documents.size());
  for (const auto& document : task.documents) document_list.emplace_back(SharedDocument(), &document);
  return read_documents<Documents>(document_list);
}

}  // namespace spikestudy
