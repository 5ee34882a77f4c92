#include "between_model.hpp"

#include <fmt/format.h>

#include <cmath>

#include "factor_grid.hpp"
#include "moments.hpp"

namespace spikestudy {
namespace {

/// A covariate is redundant if less than this fraction of its norm is orthogonal to the earlier columns, as in R's
/// lm().
constexpr double collinearity_tolerance = 1e-7;

/// Subtracts from `vector` its projection on the first `column_count` columns of `basis`, and returns the coordinates
/// of that projection.
Eigen::VectorXd subtract_projection(Eigen::VectorXd& vector, const Eigen::MatrixXd& basis, Eigen::Index column_count) {
  Eigen::VectorXd coordinates(column_count);
  for (Eigen::Index column = 0; column < column_count; ++column) {
    coordinates(column) = basis.col(column).dot(vector);
    vector -= coordinates(column) * basis.col(column);
  }
  return coordinates;
}

}  // namespace

BetweenModel::BetweenModel(const SubjectMeans& means, const std::vector<std::string>& between_factors) {
  const FactorGrid group_grid(means.table, between_factors);
  level_counts_ = group_grid.get_level_counts();
  std::map<FactorGrid::Key, std::vector<std::size_t>> subjects_by_group;
  for (std::size_t subject = 0; subject < means.subject_count; ++subject)
    subjects_by_group[group_grid.make_key(means.get_first_row(subject))].push_back(subject);

  const auto& covariates = means.table.covariates;
  const std::size_t coefficient_count = subjects_by_group.size() + covariates.size();
  if (!covariates.empty() && means.subject_count <= coefficient_count) {
    throw InputError("",
                     fmt::format("the error term has no degrees of freedom, because the number of subjects, {}, must "
                                 "exceed that of the groups and covariates, {}",
                                 means.subject_count, coefficient_count));
  }
  basis_.setZero(static_cast<Eigen::Index>(means.subject_count), static_cast<Eigen::Index>(coefficient_count));
  triangular_factor_.setZero(basis_.cols(), basis_.cols());
  Eigen::Index column = 0;
  for (const auto& [key, subjects] : subjects_by_group) {
    groups_.push_back(group_grid.get_levels(key));
    triangular_factor_(column, column) = std::sqrt(static_cast<double>(subjects.size()));
    for (const auto subject : subjects) basis_(subject, column) = 1 / triangular_factor_(column, column);
    ++column;
  }
  for (const auto& covariate : covariates) add_covariate(covariate, means, column++);
}

void BetweenModel::add_covariate(const Covariate& covariate, const SubjectMeans& means, Eigen::Index column) {
  Eigen::VectorXd values(basis_.rows());
  for (std::size_t subject = 0; subject < means.subject_count; ++subject)
    values(subject) = covariate.values.at(means.get_first_row(subject).subject);
  values.array() -= compute_mean({values.data(), means.subject_count});
  const double centered_norm = values.norm();
  triangular_factor_.col(column).head(column) = subtract_projection(values, basis_, column);
  if (!(values.norm() > collinearity_tolerance * centered_norm)) {
    throw InputError(
        "", fmt::format(
                "covariate \"{}\" is {}, so its slope cannot be estimated; remove it", covariate.name,
                centered_norm == 0 ? "the same for all subjects" : "determined by the groups or the other covariates"));
  }
  triangular_factor_(column, column) = values.norm();
  basis_.col(column) = values.normalized();
}

Eigen::MatrixXd BetweenModel::make_factor_contrasts(Term term) const {
  const Eigen::MatrixXd group_contrasts = make_term_contrasts(term, level_counts_);
  Eigen::MatrixXd contrasts = Eigen::MatrixXd::Zero(basis_.cols(), group_contrasts.cols());
  contrasts.topRows(group_contrasts.rows()) = group_contrasts;
  return contrasts;
}

Eigen::MatrixXd BetweenModel::make_covariate_contrast(std::size_t covariate_index) const {
  Eigen::MatrixXd contrast = Eigen::MatrixXd::Zero(basis_.cols(), 1);
  contrast(groups_.size() + covariate_index, 0) = 1;
  return contrast;
}

Eigen::MatrixXd BetweenModel::convert_to_basis(Eigen::MatrixXd contrasts) const {
  for (Eigen::Index row = 0; row < contrasts.rows(); ++row) {
    for (Eigen::Index previous = 0; previous < row; ++previous)
      contrasts.row(row) -= triangular_factor_(previous, row) * contrasts.row(previous);
    contrasts.row(row) /= triangular_factor_(row, row);
  }
  return contrasts;
}

Eigen::MatrixXd BetweenModel::make_hypothesis_basis(const Eigen::MatrixXd& contrasts) const {
  Eigen::MatrixXd hypothesis_basis = convert_to_basis(contrasts);
  for (Eigen::Index column = 0; column < hypothesis_basis.cols(); ++column) {
    Eigen::VectorXd vector = hypothesis_basis.col(column);
    subtract_projection(vector, hypothesis_basis, column);
    hypothesis_basis.col(column) = vector.normalized();
  }
  return hypothesis_basis;
}

Eigen::VectorXd BetweenModel::compute_subject_weights(const Eigen::VectorXd& contrast) const {
  return basis_.lazyProduct(convert_to_basis(contrast));
}

BetweenModel::Estimate BetweenModel::estimate_contrast(std::span<const double> values,
                                                       std::span<const double> group_weights) const {
  Eigen::VectorXd contrast = Eigen::VectorXd::Zero(basis_.cols());
  std::ranges::copy(group_weights, contrast.data());
  const Eigen::VectorXd subject_weights = compute_subject_weights(contrast);
  Eigen::VectorXd residuals = Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
  const double value = subject_weights.dot(residuals);
  if (get_error_df() == 0) return {value};
  subtract_projection(residuals, basis_, basis_.cols());
  const double residual_sd = residuals.norm() / std::sqrt(static_cast<double>(get_error_df()));
  return {value, residual_sd > compute_rounding_tolerance(values) ? residual_sd * subject_weights.norm() : 0};
}

}  // namespace spikestudy
