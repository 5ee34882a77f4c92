#include <limits>
#include <mutex>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "bindings.hpp"
#include "spikestudy/report/report_file.hpp"
#include "spikestudy/results/export.hpp"
#include "spikestudy/studies/predict.hpp"

namespace spikestudy::python {
namespace {

/// Returns an array of `convert(cell)` for each cell of a column.
template <class T, class Convert>
py::array_t<T> make_column_array(const Table& table, std::size_t column_index, const Convert& convert) {
  py::array_t<T> values(std::ssize(table.rows));
  std::ranges::transform(table.rows, values.mutable_data(), [&](const Row& row) { return convert(row[column_index]); });
  return values;
}

/// Returns the values of a column, and their categories or None. Text becomes codes, with -1 for NULL. Integers with
/// NULLs become floats, as in pandas. A column with both text and numbers becomes a list.
std::pair<py::object, py::object> convert_column(const Table& table, std::size_t column_index) {
  bool has_text = false;
  bool has_numbers = false;
  bool has_only_integers = !table.rows.empty();
  for (const auto& row : table.rows) {
    const auto& cell = row[column_index];
    has_text = has_text || std::holds_alternative<std::string>(cell);
    has_numbers = has_numbers || std::holds_alternative<std::int64_t>(cell) || std::holds_alternative<double>(cell);
    has_only_integers = has_only_integers && std::holds_alternative<std::int64_t>(cell);
  }
  if (has_only_integers) {
    const auto get_integer = [](const Cell& cell) { return std::get<std::int64_t>(cell); };
    return {make_column_array<std::int64_t>(table, column_index, get_integer), py::none()};
  }
  if (!has_text) {
    const auto get_number = [](const Cell& cell) {
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*integer);
      return std::holds_alternative<double>(cell) ? std::get<double>(cell) : std::numeric_limits<double>::quiet_NaN();
    };
    return {make_column_array<double>(table, column_index, get_number), py::none()};
  }
  py::list objects;
  if (has_numbers) {
    for (const auto& row : table.rows) {
      const auto* text = std::get_if<std::string>(&row[column_index]);
      objects.append(text != nullptr ? py::object(decode_text(*text)) : py::cast(row[column_index]));
    }
    return {objects, py::none()};
  }
  std::unordered_map<std::string_view, std::int32_t> codes;
  const auto get_code = [&](const Cell& cell) {
    const auto* text = std::get_if<std::string>(&cell);
    if (text == nullptr) return -1;
    const auto [entry, is_new] = codes.try_emplace(*text, static_cast<std::int32_t>(codes.size()));
    if (is_new) objects.append(decode_text(*text));
    return entry->second;
  };
  return {make_column_array<std::int32_t>(table, column_index, get_code), objects};
}

py::list convert_table(const Table& table) {
  py::list columns;
  for (std::size_t column_index = 0; column_index < table.columns.size(); ++column_index) {
    const auto [values, categories] = convert_column(table, column_index);
    columns.append(py::make_tuple(decode_text(table.columns[column_index]), values, categories));
  }
  return columns;
}

struct PredictionOptions {
  PredictionRequest request;
  ClassifierSelector selector;

  Fields fields() { return request.fields() + selector.fields(); }
};

Predictions predict_with_options(const StoreReader& reader, const std::string& options_json) {
  PredictionOptions options;
  DiagnosticList diagnostics;
  read_json(Json::parse(options_json), options, "", diagnostics);
  diagnostics.throw_if_any();
  // The libraries that read MATLAB and NIfTI files are not thread-safe.
  static std::mutex reader_mutex;
  const std::scoped_lock lock(reader_mutex);
  return predict_recordings(reader, options.selector, options.request);
}

}  // namespace

void bind_store_reader(py::module_& module) {
  using ReleaseGil = py::call_guard<py::gil_scoped_release>;
  py::class_<StoreReader>(module, "StoreReader")
      .def(py::init<std::filesystem::path, std::optional<std::size_t>>())
      .def("list_revisions", [](const StoreReader& reader) { return convert_table(reader.list_revisions()); })
      .def("list_studies", &StoreReader::list_studies, ReleaseGil())
      .def("describe_incomplete_analyses", &describe_incomplete_analyses, ReleaseGil())
      .def("export_table",
           [](const StoreReader& reader, const std::string& table, const std::string& study,
              const std::string& analysis, const std::string& model) {
             return convert_table(
                 call_without_gil([&] { return export_table(reader, {{table, study, analysis}, model}); }));
           })
      .def("execute_query",
           [](const StoreReader& reader, const std::string& sql_text, const Row& parameters) {
             return convert_table(call_without_gil([&] { return reader.execute_query(sql_text, parameters); }));
           })
      .def("predict",
           [](const StoreReader& reader, const std::string& options_json) {
             const auto predictions = call_without_gil([&] { return predict_with_options(reader, options_json); });
             return py::make_tuple(convert_table(predictions.table), predictions.notes);
           })
      .def("write_report", [](const StoreReader& reader, const std::filesystem::path& output, const std::string& study,
                              const std::filesystem::path& figure_directory, std::optional<double> timeout_s) {
        report::ReportOptions options{output, study, figure_directory};
        options.timeout_s = timeout_s.value_or(options.timeout_s);
        const auto written_report = call_without_gil([&] { return report::write_report(reader, options); });
        return py::make_tuple(written_report.path, written_report.notes);
      });
}

}  // namespace spikestudy::python
