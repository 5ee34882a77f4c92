#pragma once

// Results contain human-readable messages, such as notes and the causes of withheld tests. Checksums and `verify`
// ignore their wording, and only distinguish whether a message is present.

#include <string>

#include "spikestudy/store/result.hpp"

namespace spikestudy {

/// Returns the hash of the value, blobs and tables of `result`, without real numbers and without message text.
Hash compute_checksum(const Result& result);

/// Replaces each message in a job's JSON `value` by one placeholder. Returns whether there was any.
bool mask_value_messages(std::string& value);

/// Replaces each message in the cells of `table` by one placeholder.
void mask_table_messages(Table& table);

}  // namespace spikestudy
