#pragma once

#include <Eigen/Core>

#include "subject_means.hpp"
#include "terms.hpp"

namespace spikestudy {

/// The between-subject part of a linear model. Its coefficients are a mean for each group, followed by a slope for each
/// centred covariate. A contrast is a column of weights for these coefficients.
class BetweenModel {
 public:
  /// Throws InputError if the slope of a covariate of `means.table` cannot be estimated.
  BetweenModel(const SubjectMeans& means, const std::vector<std::string>& between_factors);

  /// Returns orthonormal columns that span the model, with one row per subject.
  const Eigen::MatrixXd& get_basis() const { return basis_; }
  /// Returns the levels of each group that has subjects.
  const std::vector<std::vector<std::string>>& get_groups() const { return groups_; }
  std::size_t get_error_df() const { return basis_.rows() - basis_.cols(); }

  /// Returns the contrasts of a term of the between factors. Every combination of their levels must have subjects.
  Eigen::MatrixXd make_factor_contrasts(Term term) const;
  Eigen::MatrixXd make_covariate_contrast(std::size_t covariate_index) const;
  /// Returns orthonormal columns that span the hypothesis `contrasts` = 0, in the coordinates of get_basis(). The first
  /// has the direction of the first contrast.
  Eigen::MatrixXd make_hypothesis_basis(const Eigen::MatrixXd& contrasts) const;
  /// Returns the weight of each subject's value in the estimate of `contrast`.
  Eigen::VectorXd compute_subject_weights(const Eigen::VectorXd& contrast) const;

  struct Estimate {
    double value = undefined_value;
    double se = undefined_value;  ///< 0 if the residuals are only rounding errors.
  };
  /// Fits the model to `values`, one per subject, and estimates the sum of the group means times `group_weights`.
  Estimate estimate_contrast(std::span<const double> values, std::span<const double> group_weights) const;

 private:
  void add_covariate(const Covariate& covariate, const SubjectMeans& means, Eigen::Index column);
  Eigen::MatrixXd convert_to_basis(Eigen::MatrixXd contrasts) const;

  std::vector<std::vector<std::string>> groups_;
  std::vector<std::size_t> level_counts_;
  Eigen::MatrixXd basis_;
  Eigen::MatrixXd triangular_factor_;  ///< The design matrix is `basis_` times this upper triangular matrix.
};

}  // namespace spikestudy
