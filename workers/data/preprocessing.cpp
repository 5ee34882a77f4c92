#include "preprocessing.hpp"

#include <algorithm>

#include "spikestudy/common/progress.hpp"
#include "spikestudy/readers/reader.hpp"
#include "spikestudy/signal/resample.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {
namespace {

/// Reads `source` into `raw_signal` and re-references it, in chunks of about 2^21 values (16 MiB).
void load_recording(const WorkerCache& cache, const Source& source, const Preprocessing& preprocessing,
                    SignalBuffer& raw_signal) {
  auto channel_indices = source.channel_indices;
  channel_indices.insert(channel_indices.end(), source.reference_indices.begin(), source.reference_indices.end());
  const std::size_t channel_count = raw_signal.get_channel_count();
  const std::size_t chunk_length = 1 + (std::size_t{1} << 21) / channel_indices.size();
  cache.open_recording(source, [&](RecordingReader& reader) {
    for (std::size_t block_index = 0; block_index < source.continuous_blocks.size(); ++block_index) {
      const auto block_range = source.continuous_blocks[block_index];
      for (std::size_t time_index = 0; time_index < block_range.size(); time_index += chunk_length) {
        auto chunk = reader.read(channel_indices, block_range.begin + time_index,
                                 std::min(chunk_length, block_range.size() - time_index));
        rereference_signal(chunk, channel_count,
                           preprocessing.uses_average_reference ? IndexRange{0, channel_count}
                                                                : IndexRange{channel_count, channel_indices.size()});
        for (std::size_t c = 0; c < channel_count; ++c)
          raw_signal.write(block_index, c, time_index, chunk.get_channel(c));
      }
    }
  });
}

/// Calls `transform(input_values, output_values)` for each channel of each block. `input` and `output` may be the same
/// object.
template <class Transform>
void transform_channels(const SignalBuffer& input, SignalBuffer& output, const Transform& transform) {
  std::vector<double> buffer;
  std::vector<double> output_values;
  for (std::size_t block_index = 0; block_index < output.get_block_lengths().size(); ++block_index) {
    output_values.resize(output.get_block_lengths()[block_index]);
    for (std::size_t c = 0; c < output.get_channel_count(); ++c) {
      transform(input.read(block_index, c, {0, input.get_block_lengths()[block_index]}, buffer),
                std::span(output_values));
      output.write(block_index, c, 0, output_values);
      report_progress();
    }
  }
}

SignalBuffer preprocess_recording(WorkerCache& cache, const Source& source, const Preprocessing& preprocessing) {
  const auto channel_count = source.channel_indices.size();
  const auto resample_factor = find_resample_factor(source.rate_hz, preprocessing.rate_hz);
  std::vector<std::size_t> raw_lengths;
  std::vector<std::size_t> resampled_lengths;
  for (const auto& block_range : source.continuous_blocks) {
    raw_lengths.push_back(block_range.size());
    resampled_lengths.push_back(resample_factor.get_output_length(block_range.size()));
  }
  auto output = cache.allocate_signal(channel_count, resampled_lengths);
  std::optional<SignalBuffer> separate_raw_signal;
  if (resampled_lengths != raw_lengths)
    separate_raw_signal.emplace(
        channel_count, raw_lengths,
        SignalBuffer::compute_size_bytes(channel_count, raw_lengths) <= max_raw_bytes_in_memory);
  auto& raw_signal = separate_raw_signal ? *separate_raw_signal : output;
  load_recording(cache, source, preprocessing, raw_signal);
  const Resampler resampler(resample_factor);
  transform_channels(raw_signal, output, [&](std::span<const double> input_values, std::span<double> output_values) {
    resampler.resample(input_values, output_values);
    preprocess_channel(output_values, preprocessing);
  });
  return output;
}

SignalBuffer filter_band(WorkerCache& cache, const SignalBuffer& broadband, const Preprocessing& preprocessing,
                         const Band& band) {
  auto output = cache.allocate_signal(broadband.get_channel_count(), broadband.get_block_lengths());
  transform_channels(broadband, output, [&](std::span<const double> input_values, std::span<double> output_values) {
    std::ranges::copy(input_values, output_values.begin());
    apply_band_filter(output_values, preprocessing, band);
  });
  return output;
}

}  // namespace

std::shared_ptr<const SignalBuffer> get_preprocessed_signal(WorkerCache& cache, const Source& source,
                                                            const Preprocessing& preprocessing, const Band& band) {
  const auto key =
      Hasher().add(serialize_json(source)).add(serialize_json(preprocessing)).add(serialize_json(band)).finish();
  const auto make_signal = [&] {
    if (band.is_broadband()) return preprocess_recording(cache, source, preprocessing);
    return filter_band(cache, *get_preprocessed_signal(cache, source, preprocessing, {}), preprocessing, band);
  };
  return cache.get_or_create_signal(key, make_signal);
}

}  // namespace spikestudy
