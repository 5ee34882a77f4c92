#include "spikestudy/studies/methods.hpp"

#include "settings.hpp"
#include "spikestudy/readers/file_format.hpp"

namespace spikestudy {

std::vector<MethodGroup> list_method_groups() {
  return {{"type", "Analysis types", list_methods<AnalysisType>()},
          {"cube.model", "Neuron models", list_methods<NeuronModel>()},
          {"readout.method", "Readout methods", list_methods<Readout>()},
          {"validation.compare", "Baseline models", list_methods<BaselineModel>()},
          {"search.method", "Samplers", list_methods<SamplerType>()},
          {"format", "File formats", list_methods<FileFormat>()}};
}

}  // namespace spikestudy
