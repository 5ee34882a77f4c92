#include "spikestudy/cube/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/readers/positions.hpp"

namespace spikestudy {
namespace {

/// The limit on `sample_count` * `step_count` and on `sample_count` * `neuron_count`. Memory use is proportional to
/// both.
constexpr std::size_t max_total_count = 100'000'000;

struct CaseSettings {
  std::size_t neuron_count = 0, input_count = 0, sample_count = 0, step_count = 0;
  Dynamics dynamics;
  std::int32_t cube_cap = 0, input_cap = 0;
  std::vector<std::int32_t> potentiation, depression;
  std::vector<std::size_t> inhibitory_neurons;

  Fields fields() {
    return {{"neurons", neuron_count, {}, between(1, max_neuron_count)},
            {"inputs", input_count, {}, between(0, 1e6)},
            {"samples", sample_count, {}, between(1, 1e6)},
            {"steps", step_count, {}, between(1, max_total_count)},
            {"threshold", dynamics.threshold, {}, at_least(1)},
            {"leak", dynamics.leak, {}, at_least(0)},
            {"refractory", dynamics.refractory_steps, {}, between(1, max_sample_steps)},
            {"cube_cap", cube_cap, {}, at_least(0)},
            {"input_cap", input_cap, {}, at_least(0)},
            {"potentiation", potentiation, {}, at_least(0)},
            {"depression", depression, {}, at_least(0)},
            {"inhibitory", inhibitory_neurons},
            {.name = "model", .value_ref = dynamics.model, .omit_if_default = true},
            {.name = "excitatory_type", .value_ref = dynamics.excitatory_type, .omit_if_default = true},
            {.name = "inhibitory_type", .value_ref = dynamics.inhibitory_type, .omit_if_default = true}};
  }
};

void check_sizes(const CaseSettings& settings, const std::string& file) {
  if (std::max(settings.potentiation.size(), settings.depression.size()) > stdp_window) {
    throw InputError(file, fmt::format("potentiation and depression may have at most {} entries", stdp_window));
  }
  if (settings.sample_count * std::max(settings.step_count, settings.neuron_count) > max_total_count) {
    throw InputError(file,
                     fmt::format("samples * steps or samples * neurons exceeds {}; split the case", max_total_count));
  }
  for (const std::size_t neuron : settings.inhibitory_neurons) {
    if (neuron < settings.neuron_count) continue;
    throw InputError(file, fmt::format("\"inhibitory\" contains neuron {}, but the maximum neuron index is {}", neuron,
                                       settings.neuron_count - 1));
  }
}

CaseSettings read_case_settings(const std::string& file) {
  Json json;
  try {
    json = Json::parse(read_file(file));
  } catch (const Json::exception& error) {
    throw InputError(file, fmt::format("is not valid JSON: {}", error.what()));
  }
  CaseSettings settings;
  DiagnosticList field_diagnostics;
  read_json(json, settings, "", field_diagnostics);
  DiagnosticList diagnostics;
  for (const auto& [key, message] : field_diagnostics.get_all())
    diagnostics.add(key.empty() ? file : fmt::format("{}, {}", file, key), message);
  for (const Field& field : settings.fields()) {
    if (json.is_object() && !field.omit_if_default && !json.contains(field.name))
      diagnostics.add(file, fmt::format("\"{}\" is missing", field.name));
  }
  diagnostics.throw_if_any();
  check_sizes(settings, file);
  std::ranges::copy(settings.potentiation, settings.dynamics.potentiation.begin() + 1);
  std::ranges::copy(settings.depression, settings.dynamics.depression.begin() + 1);
  return settings;
}

/// A column of integers in the range [`min_value`, `end_value`).
struct IntegerColumn {
  const char* name;
  std::int64_t min_value;
  std::size_t end_value;
};

struct IntegerRow {
  std::array<std::int32_t, 3> values;
  std::size_t row_index;

  auto operator<=>(const IntegerRow&) const = default;
};

/// Returns the rows of `table` in ascending order. Throws an InputError if a value is out of range, or if two rows are
/// equal in their first `key_column_count` columns.
std::vector<IntegerRow> read_sorted_rows(const TextTable& table, const std::array<IntegerColumn, 3>& columns,
                                         std::ptrdiff_t key_column_count) {
  std::vector<IntegerRow> rows(table.get_row_count());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [name, min_value, end_value] = columns[i];
    const std::size_t column_index = table.get_column_index(name);
    for (std::size_t row_index = 0; row_index < rows.size(); ++row_index) {
      const double value = table.get_number(row_index, column_index);
      if (value != std::floor(value) || value < static_cast<double>(min_value) ||
          value >= static_cast<double>(end_value)) {
        throw InputError(
            table.format_location(row_index, column_index),
            fmt::format("must be an integer from {} to {}, not {}", min_value, static_cast<std::int64_t>(end_value) - 1,
                        table.get_text(row_index, column_index)));
      }
      rows[row_index].values[i] = static_cast<std::int32_t>(value);
      rows[row_index].row_index = row_index;
    }
  }
  std::ranges::sort(rows);
  const auto duplicate = std::ranges::adjacent_find(rows, [&](const IntegerRow& a, const IntegerRow& b) {
    return std::equal(a.values.begin(), a.values.begin() + key_column_count, b.values.begin());
  });
  if (duplicate != rows.end()) {
    const auto [first_row, second_row] = std::minmax(duplicate[0].row_index, duplicate[1].row_index);
    throw InputError(table.format_location(second_row),
                     fmt::format("duplicates line {}; remove one of the two lines", table.get_line_number(first_row)));
  }
  return rows;
}

Cube read_neurons(const TextTable& table, const CaseSettings& settings) {
  if (table.get_row_count() != settings.neuron_count) {
    throw InputError(table.get_path().string(), fmt::format("has {} neurons, but case.json specifies {}",
                                                            table.get_row_count(), settings.neuron_count));
  }
  Cube cube{.neurons = read_positions(table),
            .inhibitory_flags = std::vector<bool>(settings.neuron_count),
            .channels = std::vector<Position>((settings.input_count + 1) / 2),
            .cube_cap = settings.cube_cap,
            .input_cap = settings.input_cap};
  for (const std::size_t neuron : settings.inhibitory_neurons) cube.inhibitory_flags[neuron] = true;
  return cube;
}

void read_synapses(const TextTable& table, const CaseSettings& settings, CubeCase& cube_case) {
  constexpr std::int64_t min_weight = std::numeric_limits<std::int32_t>::min();
  const std::array<IntegerColumn, 3> columns{{{"pre", 0, settings.neuron_count + settings.input_count},
                                              {"post", 0, settings.neuron_count},
                                              {"weight", min_weight, -min_weight}}};
  Cube& cube = cube_case.cube;
  cube_case.synapse_index_by_row.resize(table.get_row_count());
  for (const auto& [values, row_index] : read_sorted_rows(table, columns, 2)) {
    const auto [pre, post, weight] = values;
    if (!cube.is_valid_weight(pre, weight)) {
      throw InputError(table.format_location(row_index),
                       weight < 0 && !cube.is_input(pre)
                           ? fmt::format("weight {} is negative, but {} is not an inhibitory neuron", weight, pre)
                           : fmt::format("weight {} is {} its cap of {}; reduce it or raise {} in case.json", weight,
                                         weight < 0 ? "below the negative of" : "above", cube.get_weight_cap(pre),
                                         cube.is_input(pre) ? "input_cap" : "cube_cap"));
    }
    cube_case.synapse_index_by_row[row_index] = cube.synapses.size();
    cube.synapses.push_back({static_cast<std::uint32_t>(pre), static_cast<std::uint32_t>(post), weight});
  }
}

std::vector<Spikes> read_spikes(const TextTable& table, const CaseSettings& settings) {
  const std::array<IntegerColumn, 3> columns{
      {{"sample", 0, settings.sample_count}, {"step", 0, settings.step_count}, {"input", 0, settings.input_count}}};
  std::vector<Spikes> samples(settings.sample_count, {.step_ends = std::vector<std::uint32_t>(settings.step_count)});
  for (const IntegerRow& row : read_sorted_rows(table, columns, 3)) {
    const auto [sample_index, step, input] = row.values;
    samples[sample_index].neurons.push_back(input);
    ++samples[sample_index].step_ends[step];
  }
  for (Spikes& sample : samples)
    std::partial_sum(sample.step_ends.begin(), sample.step_ends.end(), sample.step_ends.begin());
  return samples;
}

}  // namespace

CubeCase read_case(const std::filesystem::path& directory) {
  const std::string settings_file = directory / "case.json";
  const CaseSettings settings = read_case_settings(settings_file);
  CubeCase cube_case{read_neurons(TextTable(directory / "neurons.csv"), settings), settings.dynamics};
  read_synapses(TextTable(directory / "synapses.csv"), settings, cube_case);
  if (can_overflow(cube_case.cube, cube_case.dynamics)) {
    throw InputError(settings_file,
                     "a potential or weight could overflow 32 bits; lower the caps, the threshold, the leak, the "
                     "potentiation or the inhibitory weights");
  }
  cube_case.samples = read_spikes(TextTable(directory / "input_spikes.csv"), settings);
  return cube_case;
}

std::string format_weights_csv(const CubeCase& trained_case) {
  std::string text = "pre,post,weight\n";
  for (const std::size_t index : trained_case.synapse_index_by_row) {
    const Synapse& synapse = trained_case.cube.synapses[index];
    text += fmt::format("{},{},{}\n", synapse.pre, synapse.post, synapse.weight);
  }
  return text;
}

std::string format_activity_csv(std::span<const Activity> activities) {
  std::string text = "sample,neuron,spikes,first_step\n";
  for (std::size_t sample_index = 0; sample_index < activities.size(); ++sample_index) {
    const Activity& activity = activities[sample_index];
    for (std::size_t neuron = 0; neuron < activity.get_neuron_count(); ++neuron) {
      if (activity.spike_counts[neuron] == 0) continue;
      text += fmt::format("{},{},{},{}\n", sample_index, neuron, activity.spike_counts[neuron],
                          activity.first_spike_steps[neuron]);
    }
  }
  return text;
}

}  // namespace spikestudy
