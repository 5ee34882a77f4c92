#include "spikestudy/report/page.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "assets.hpp"
#include "output_files.hpp"
#include "packing.hpp"
#include "spikestudy/studies/methods.hpp"

namespace spikestudy::report {
namespace {

constexpr std::string_view plotly_file = "plotly-cartesian.min.js";

/// Lets the page's modules import each other as "page/NAME.js" from within the one file.
Json make_import_map() {
  Json map;
  for (const auto& [name, text] : get_assets()) {
    if (!name.ends_with(".js") || name == plotly_file) continue;
    map["imports"][fmt::format("page/{}", name)] =
        "data:text/javascript;base64," + encode_base64(fmt::format("{}//# sourceURL={}", text, name));
  }
  return map;
}

/// Returns the registered methods in the form that page/data/method_registry.js reads.
Json make_method_registry() {
  Json registry;
  for (const auto& group : list_method_groups()) {
    for (const auto& method : group.methods) {
      auto parameter_names = Json::array();
      for (const auto& parameter : method.parameters) parameter_names.push_back(parameter.name);
      registry[group.key][method.name] = {
          {"label", method.label}, {"description", method.description}, {"parameters", parameter_names}};
    }
  }
  return registry;
}

}  // namespace

std::string render_page_html(const Json& studies) {
  const auto files = get_assets();
  return fmt::format(fmt::runtime(files.at("page.html")), fmt::arg("generator", html_signature),
                     fmt::arg("style", files.at("page.css")), fmt::arg("plotly", files.at(plotly_file)),
                     fmt::arg("modules", serialize_script_json(make_import_map())),
                     fmt::arg("methods", serialize_script_json(make_method_registry())),
                     fmt::arg("studies", serialize_script_json(studies)));
}

}  // namespace spikestudy::report
