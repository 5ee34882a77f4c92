#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "spikestudy/store/lineage.hpp"

namespace spikestudy {
namespace {

/// Has sorted keys, because filling an insertion-ordered JSON object takes quadratic time.
using ProvRecord = nlohmann::json;

template <class LocalName>
std::string make_prov_name(std::string_view type, const LocalName& local_name) {
  return fmt::format("spikestudy:{}-{}", type, local_name);
}

ProvRecord make_qualified_name(std::string_view name) { return {{"$", name}, {"type", "prov:QUALIFIED_NAME"}}; }

class ProvDocument {
 public:
  explicit ProvDocument(const Lineage& lineage) : lineage_(lineage) {
    json_["prefix"]["spikestudy"] = "urn:spikestudy:";
    for (const auto& [hash, path] : lineage.paths) {
      json_["entity"][make_prov_name("file", hash)] = {{"prov:location", path}, {"spikestudy:sha256", hash}};
    }
    for (const auto& [id, run] : lineage.runs) add_run(id, run);
    for (const auto& [id, job] : lineage.jobs) add_job(id, job);
    if (!lineage.root_job_ids.empty()) add_traced_entity();
  }

  const ProvRecord& get_json() const { return json_; }

 private:
  void add_relation(const char* relation, ProvRecord endpoints) {
    json_[relation][fmt::format("_:r{}", ++relation_count_)] = std::move(endpoints);
  }
  void add_usage(const std::string& activity, const std::string& entity) {
    add_relation("used", {{"prov:activity", activity}, {"prov:entity", entity}});
  }
  std::string get_result_name(std::int64_t job_id) const {
    return make_prov_name("result", to_hex(lineage_.jobs.at(job_id).key));
  }

  void add_run(std::int64_t id, const Lineage::Run& run) {
    const auto name = make_prov_name("run", id);
    const auto program = make_prov_name("program", id);
    const auto study = make_prov_name("study", run.revision);
    auto& activity = json_["activity"][name] = {{"prov:startTime", run.started}, {"prov:endTime", run.updated}};
    auto& agent = json_["agent"][program] = {{"prov:type", make_qualified_name("prov:SoftwareAgent")},
                                             {"prov:label", "spikestudy"}};
    for (const auto& [property, value] : run.properties) {
      const bool is_build_property =
          property == "version" || property == "source_commit" || property == "compiler" || property == "libraries";
      (is_build_property ? agent : activity)["spikestudy:" + property] = value;
    }
    json_["entity"][study] = {
        {"prov:type", make_qualified_name("prov:Plan")}, {"prov:label", run.study}, {"prov:value", run.resolved}};
    add_relation("wasAssociatedWith", {{"prov:activity", name}, {"prov:agent", program}, {"prov:plan", study}});
    for (const auto& hash : lineage_.planning_files.at(id)) add_usage(name, make_prov_name("file", hash));
  }

  void add_document(const std::string& name, const Document& document) {
    if (json_["entity"].contains(name)) return;
    json_["entity"][name] = {{"prov:value", document.text}};
    for (const auto& hash : lineage_.recordings.at(document.key)) {
      add_relation("wasDerivedFrom",
                   {{"prov:generatedEntity", name}, {"prov:usedEntity", make_prov_name("file", hash)}});
    }
  }

  void add_job(std::int64_t id, const JobRecord& job) {
    const auto name = make_prov_name("job", to_hex(job.key));
    json_["activity"][name] = {{"prov:label", job.label},
                               {"prov:startTime", format_utc_time(job.finished_at - std::llround(job.duration_s))},
                               {"prov:endTime", format_utc_time(job.finished_at)},
                               {"spikestudy:id", id},
                               {"spikestudy:kind", job.kind},
                               {"spikestudy:version", job.version},
                               {"spikestudy:parameters", job.parameters},
                               {"spikestudy:host", job.host},
                               {"spikestudy:worker", job.worker_number},
                               {"spikestudy:attempts", job.attempt_count},
                               {"spikestudy:seconds", job.duration_s}};
    json_["entity"][get_result_name(id)] = {{"spikestudy:checksum", to_hex(job.result.checksum)}};
    add_relation("wasGeneratedBy", {{"prov:entity", get_result_name(id)}, {"prov:activity", name}});
    add_relation("wasStartedBy",
                 {{"prov:activity", name}, {"prov:starter", make_prov_name("run", lineage_.run_ids_by_job.at(id))}});
    for (const auto input_job_id : job.inputs) add_usage(name, get_result_name(input_job_id));
    for (const auto& document : job.documents) {
      const auto document_name = make_prov_name("document", to_hex(document->key));
      add_document(document_name, *document);
      add_usage(name, document_name);
    }
  }

  void add_traced_entity() {
    const std::string name = "spikestudy:traced";
    json_["entity"][name] = {{"prov:label", lineage_.description}};
    for (const auto root_job_id : lineage_.root_job_ids) {
      add_relation("wasDerivedFrom",
                   {{"prov:generatedEntity", name}, {"prov:usedEntity", get_result_name(root_job_id)}});
    }
    for (std::size_t i = 0; i < lineage_.sweeps.size(); ++i) {
      const auto& [study, analysis, fold_count] = lineage_.sweeps[i];
      json_["entity"][make_prov_name("sweep", i + 1)] = {{"prov:type", make_qualified_name("prov:Collection")},
                                                         {"spikestudy:study", study},
                                                         {"spikestudy:analysis", analysis},
                                                         {"spikestudy:fold_jobs", fold_count}};
      add_relation("wasInfluencedBy", {{"prov:influencee", name}, {"prov:influencer", make_prov_name("sweep", i + 1)}});
    }
  }

  const Lineage& lineage_;
  ProvRecord json_;
  std::size_t relation_count_ = 0;
};

}  // namespace

std::string format_prov_json(const Lineage& lineage) {
  return ProvDocument(lineage).get_json().dump(2, ' ', false, ProvRecord::error_handler_t::replace);
}

}  // namespace spikestudy
