#pragma once

#include <gmock/gmock.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/readers/reader.hpp"
#include "support/files.hpp"

namespace spikestudy {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::Pointwise;
using Values = std::vector<double>;

/// Returns the message of the InputError that `action` throws, or "accepted" if it throws none.
template <class Action>
std::string capture_input_error(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// A fixture that reads the recording `file` with `options` and `events`.
class RecordingTest : public testing::Test {
 protected:
  RecordingLayout read_layout() const { return RecordingReader(file, options).read_layout(events); }

  Values read_values(std::size_t channel_index) const {
    const auto signal = read_recording(file, options, {&channel_index, 1});
    return {signal.get_channel(0).begin(), signal.get_channel(0).end()};
  }

  std::vector<std::string> read_labels() const {
    std::vector<std::string> labels;
    for (const auto& channel : read_layout().channels) labels.push_back(channel.label);
    return labels;
  }

  std::string get_layout_error() const {
    return capture_input_error([&] { read_layout(); });
  }
  std::string get_read_error(std::size_t channel_index) const {
    return capture_input_error([&] { read_values(channel_index); });
  }

  test::TemporaryDirectory directory;
  std::filesystem::path file;
  ReadOptions options;
  EventOptions events;
};

}  // namespace spikestudy
