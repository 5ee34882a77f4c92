#include "runtime/job_kind.hpp"
#include "runtime/table_writer.hpp"
#include "spikestudy/workers/regions.hpp"

namespace spikestudy {
namespace {

struct RegionDocuments {
  TypedDocument<Cohort> cohort;
  TypedDocument<RegionLabels> regions;
  TypedDocument<AtlasVoxels> voxels;

  auto tie_members() { return std::tie(cohort, regions, voxels); }
};

Result run_region_tables(const Task& task, WorkerCache& /*cache*/) {
  const auto documents = read_documents<RegionDocuments>(task);
  TableWriter tables(documents.cohort.parse_text());
  const auto regions = documents.regions.parse_text();
  const auto voxels = documents.voxels.parse_text();
  for (std::size_t i = 0; i < regions.neuron_regions.size(); ++i)
    tables.add_row("neuron_regions", {{"neuron", i}, {"region", make_optional_cell(regions.get_neuron_region(i))}});
  for (std::size_t i = 0; i < voxels.channel_names.size(); ++i) {
    tables.add_row("channel_regions", Record{{"channel", voxels.channel_names[i]},
                                             {"region", make_optional_cell(regions.get_channel_region(i))}} +
                                          make_position_record(voxels.positions[i], "atlas_"));
  }
  return tables.finish_result();
}

}  // namespace

const JobKind region_tables_kind{"region_tables", 1, run_region_tables};

Job make_region_tables_job(TypedDocument<Cohort> cohort, const RegionLabels& regions, const AtlasVoxels& voxels) {
  return region_tables_kind.make_job("{}",
                                     RegionDocuments{std::move(cohort), TypedDocument(regions), TypedDocument(voxels)});
}

}  // namespace spikestudy
