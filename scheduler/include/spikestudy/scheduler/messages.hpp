#pragma once

// The master sends each worker one WorkerSetup, then a Batch whenever the worker reports that it is idle.

#include "spikestudy/scheduler/plan.hpp"

namespace spikestudy {

struct WorkerSetup {
  std::vector<InputFile> files;
  double hang_timeout_s = 0;       ///< A job is killed after this long without progress.
  double heartbeat_timeout_s = 0;  ///< A job process is killed after this long without a heartbeat.
};

struct Batch {
  struct Item {
    std::string kind;
    std::string parameters;
    std::vector<std::uint32_t> document_indices;  ///< Indices into Batch::documents.
    std::vector<std::string> inputs;
  };

  /// The text is omitted for documents that were in the worker's previous batch.
  std::vector<Document> documents;
  std::vector<Item> items;
};

/// Restores the omitted document texts of `batch` from `previous_documents`, then replaces `previous_documents` with
/// the documents of `batch`.
void restore_documents(Batch& batch, std::vector<Document>& previous_documents);

struct JobOutcome {
  enum class Status { done, rejected, crashed };  ///< Only a crashed job is retried.

  Status status = Status::done;
  Result result;  ///< Packed by pack_result().
  std::string message;
  double duration_s = 0;
};

struct WorkerReport {
  std::string host;  ///< `host` and `cpu` are set only in the first report.
  std::string cpu;
  std::vector<std::string> outcomes;  ///< An encoded JobOutcome for each of the batch's next items, in order.
  bool is_idle = false;               ///< The batch has ended. Items without an outcome were not started.
};

/// Serialization of the four message types above. The format is valid only between processes of the same build, and is
/// never stored.
template <class Message>
std::string encode_message(const Message& message);
template <class Message>
Message decode_message(std::string bytes);

}  // namespace spikestudy
