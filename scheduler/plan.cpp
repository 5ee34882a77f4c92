#include "spikestudy/scheduler/plan.hpp"

namespace spikestudy {

SharedDocument make_document(std::string text) {
  const auto key = Hasher().add(text).finish();
  return std::make_shared<const Document>(Document{key, std::move(text)});
}

Hash Plan::add_job(Job job) {
  Hasher hasher;
  hasher.add(job.kind).add(job.version).add(job.parameters).add(std::ssize(job.documents));
  for (const auto& document : job.documents) hasher.add(document->key);
  for (const auto& input : job.inputs) hasher.add(input);
  job.key = hasher.finish();
  job.parameters.shrink_to_fit();  // A plan may hold a million jobs.
  return jobs.emplace_back(std::move(job)).key;
}

}  // namespace spikestudy
