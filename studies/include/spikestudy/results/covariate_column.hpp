#pragma once

#include "spikestudy/readers/text_table.hpp"

namespace spikestudy {

/// Throws InputError if `column` has text but no number, which means that it is a category.
void check_numeric_covariate(const TextTable& table, std::size_t column);

}  // namespace spikestudy
