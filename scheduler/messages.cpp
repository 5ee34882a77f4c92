#include "spikestudy/scheduler/messages.hpp"

#include <algorithm>
#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/binary_object.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

namespace boost::serialization {

using namespace spikestudy;

template <class Archive>
void serialize_hash(Archive& archive, Hash& hash) {
  archive& make_binary_object(hash.data(), hash.size());
}

template <class Archive>
void serialize(Archive& archive, Cell& cell, unsigned /*version*/) {
  auto type_index = static_cast<std::uint8_t>(cell.index());
  archive & type_index;
  if constexpr (Archive::is_loading::value) {
    static const std::array<Cell, std::variant_size_v<Cell>> default_cells{Cell{}, std::int64_t{}, double{},
                                                                           std::string{}};
    cell = default_cells.at(type_index);
  }
  std::visit(
      [&]<class Value>(Value& value) {
        if constexpr (!std::is_same_v<Value, std::monostate>) archive & value;
      },
      cell);
}

template <class Archive>
void serialize(Archive& archive, Table& table, unsigned /*version*/) {
  archive & table.name & table.columns & table.rows;
}

template <class Archive>
void serialize(Archive& archive, Blob& blob, unsigned /*version*/) {
  archive & blob.name & blob.bytes;
}

template <class Archive>
void serialize(Archive& archive, Document& document, unsigned /*version*/) {
  serialize_hash(archive, document.key);
  archive & document.text;
}

template <class Archive>
void serialize(Archive& archive, InputFile& file, unsigned /*version*/) {
  auto path = file.path.string();
  archive & path;
  if constexpr (Archive::is_loading::value) file.path = path;
  serialize_hash(archive, file.sha256);
}

template <class Archive>
void serialize(Archive& archive, WorkerSetup& setup, unsigned /*version*/) {
  archive & setup.files & setup.hang_timeout_s & setup.heartbeat_timeout_s;
}

template <class Archive>
void serialize(Archive& archive, Batch::Item& item, unsigned /*version*/) {
  archive & item.kind & item.parameters & item.document_indices & item.inputs;
}

template <class Archive>
void serialize(Archive& archive, Batch& batch, unsigned /*version*/) {
  archive & batch.documents & batch.items;
}

template <class Archive>
void serialize(Archive& archive, JobOutcome& outcome, unsigned /*version*/) {
  archive & outcome.status & outcome.message & outcome.duration_s;
  archive & outcome.result.value & outcome.result.blobs & outcome.result.tables;
  serialize_hash(archive, outcome.result.checksum);
}

template <class Archive>
void serialize(Archive& archive, WorkerReport& report, unsigned /*version*/) {
  archive & report.host & report.cpu & report.outcomes & report.is_idle;
}

}  // namespace boost::serialization

namespace spikestudy {

void restore_documents(Batch& batch, std::vector<Document>& previous_documents) {
  for (auto& document : batch.documents) {
    const auto match = std::ranges::find(previous_documents, document.key, &Document::key);
    if (match != previous_documents.end()) document.text = std::move(match->text);
  }
  previous_documents = batch.documents;
}

constexpr unsigned archive_flags = boost::archive::no_header | boost::archive::no_codecvt;

template <class Message>
std::string encode_message(const Message& message) {
  std::stringbuf buffer;
  boost::archive::binary_oarchive(buffer, archive_flags) << message;
  return std::move(buffer).str();
}

template <class Message>
Message decode_message(std::string bytes) {
  std::stringbuf buffer(std::move(bytes));
  Message message;
  boost::archive::binary_iarchive(buffer, archive_flags) >> message;
  return message;
}

template std::string encode_message(const WorkerSetup&);
template std::string encode_message(const Batch&);
template std::string encode_message(const JobOutcome&);
template std::string encode_message(const WorkerReport&);
template WorkerSetup decode_message(std::string);
template Batch decode_message(std::string);
template JobOutcome decode_message(std::string);
template WorkerReport decode_message(std::string);

}  // namespace spikestudy
