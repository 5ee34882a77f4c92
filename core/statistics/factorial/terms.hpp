#pragma once

// The terms of a factorial design, and their contrasts.

#include <Eigen/Core>
#include <string>
#include <vector>

#include "spikestudy/statistics/anova.hpp"

namespace spikestudy {

/// A set of factors as a bit mask, with bit i for factor i.
using Term = std::size_t;

inline bool has_factor(Term term, std::size_t factor_index) { return (term >> factor_index & 1) != 0; }

/// Returns the empty term, then the main effects, then the interactions in ascending order.
std::vector<Term> list_terms(std::size_t factor_count);

/// Appends the factors of `term` to `name`, separated by colons.
std::string append_term_name(std::string name, Term term, const std::vector<std::string>& factors);

/// Returns orthonormal columns, with one row per cell, that contrast the factors in `term` and average over the others.
/// A factor with two levels is contrasted as its first level minus its second.
Eigen::MatrixXd make_term_contrasts(Term term, const std::vector<std::size_t>& level_counts);

/// Returns columns that give the same sums of squares as those of make_term_contrasts(), but with one centred column
/// for each level of a factor that has more than two. A permutation of the levels then only permutes or negates the
/// scores.
Eigen::MatrixXd make_permutable_term_contrasts(Term term, const std::vector<std::size_t>& level_counts);

}  // namespace spikestudy
