#pragma once

#include "spikestudy/common/table.hpp"

namespace spikestudy {

/// Writes rows of the table `interactions` as an undirected graph of channels. The columns before channel_a describe
/// the graph, and those after channel_b its edges. Throws InputError unless the rows are those of one network.
void write_graphml(std::ostream& out, const Table& interactions);

}  // namespace spikestudy
