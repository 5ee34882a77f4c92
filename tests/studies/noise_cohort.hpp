#pragma once

#include <fmt/format.h>

#include "spikestudy/random/random.hpp"
#include "spikestudy/signal/signal.hpp"
#include "study_fixture.hpp"

namespace spikestudy::test {

/// Returns Gaussian white noise for the channels F3, F4, P3 and P4, in microvolts.
inline Signal make_noise_signal(std::uint64_t seed, std::size_t length, double sd_uv = 10) {
  Random random(seed);
  Signal signal(4, length);
  for (std::size_t c = 0; c < signal.get_channel_count(); ++c) {
    for (double& value : signal.get_channel(c)) value = sd_uv * random.draw_normal();
  }
  return signal;
}

/// Applies `transform` to the time points in [begin, end) of every channel.
template <class Transform>
void transform_signal(Signal& signal, std::size_t begin, std::size_t end, const Transform& transform) {
  for (std::size_t c = 0; c < signal.get_channel_count(); ++c) {
    for (double& value : signal.get_channel(c).subspan(begin, end - begin)) value = transform(value);
  }
}

/// Replaces a fixture's manifest with one that lists CSV recordings, which are written as they are added.
class CsvCohort {
 public:
  /// `columns` names the manifest's columns after `file` and `subject`.
  CsvCohort(const StudyFixture& fixture, const std::string& columns)
      : directory_(fixture.get_directory()), manifest_("file,subject," + columns + "\n") {}

  /// `cells` holds the comma-separated values of the constructor's `columns`.
  void add_recording(int subject_id, const std::string& cells, const Signal& signal) {
    std::string text = "F3,F4,P3,P4\n";
    for (std::size_t t = 0; t < signal.get_time_point_count(); ++t) {
      text += fmt::format("{:.3f},{:.3f},{:.3f},{:.3f}\n", signal.get_channel(0)[t], signal.get_channel(1)[t],
                          signal.get_channel(2)[t], signal.get_channel(3)[t]);
    }
    const auto file = fmt::format("recording_{}.csv", ++recording_count_);
    directory_.create_file(file, text);
    manifest_ += fmt::format("{},s{},{}\n", file, subject_id, cells);
    directory_.create_file("manifest.csv", manifest_);
  }

 private:
  const TemporaryDirectory& directory_;
  std::string manifest_;
  int recording_count_ = 0;
};

/// Returns the value of `column` in each of `rows`.
inline std::vector<Json> get_column(const std::vector<Json>& rows, const std::string& column) {
  std::vector<Json> values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.push_back(row.at(column));
  return values;
}

}  // namespace spikestudy::test
