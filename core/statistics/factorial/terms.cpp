#include "terms.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace spikestudy {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

MatrixXd make_helmert_contrasts(Index level_count) {
  MatrixXd contrasts = MatrixXd::Zero(level_count, level_count - 1);
  for (Index column = 0; column < level_count - 1; ++column) {
    contrasts.col(column).head(column + 1).setOnes();
    contrasts(column + 1, column) = -static_cast<double>(column + 1);
  }
  return contrasts.colwise().normalized();
}

MatrixXd make_permutable_contrasts(Index level_count) {
  if (level_count == 2) return make_helmert_contrasts(level_count);
  return MatrixXd::Identity(level_count, level_count).array() - 1 / static_cast<double>(level_count);
}

/// Returns the Kronecker product of `make_contrasts()` for the factors in `term`, and of normalized means for the
/// others.
MatrixXd combine_factor_contrasts(Term term, const std::vector<std::size_t>& level_counts,
                                  MatrixXd (*make_contrasts)(Index)) {
  MatrixXd result = MatrixXd::Ones(1, 1);
  for (std::size_t factor_index = 0; factor_index < level_counts.size(); ++factor_index) {
    const auto level_count = static_cast<Index>(level_counts[factor_index]);
    const MatrixXd factor_contrasts =
        has_factor(term, factor_index) ? make_contrasts(level_count) : MatrixXd::Ones(level_count, 1).normalized();
    MatrixXd kronecker_product(result.rows() * level_count, result.cols() * factor_contrasts.cols());
    for (Index i = 0; i < result.rows(); ++i) {
      for (Index j = 0; j < result.cols(); ++j) {
        kronecker_product.block(i * level_count, j * factor_contrasts.cols(), level_count, factor_contrasts.cols()) =
            result(i, j) * factor_contrasts;
      }
    }
    result = std::move(kronecker_product);
  }
  return result;
}

}  // namespace

std::vector<Term> list_terms(std::size_t factor_count) {
  std::vector<Term> terms(Term{1} << factor_count);
  std::iota(terms.begin(), terms.end(), 0);
  std::ranges::stable_sort(terms, {}, [](Term term) { return std::popcount(term); });
  return terms;
}

std::string append_term_name(std::string name, Term term, const std::vector<std::string>& factors) {
  for (std::size_t i = 0; i < factors.size(); ++i) {
    if (has_factor(term, i)) name += (name.empty() ? "" : ":") + factors[i];
  }
  return name;
}

MatrixXd make_term_contrasts(Term term, const std::vector<std::size_t>& level_counts) {
  return combine_factor_contrasts(term, level_counts, make_helmert_contrasts);
}

MatrixXd make_permutable_term_contrasts(Term term, const std::vector<std::size_t>& level_counts) {
  return combine_factor_contrasts(term, level_counts, make_permutable_contrasts);
}

}  // namespace spikestudy
