#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace spikestudy {

/// A rearrangement of the subjects' residuals. Each member has one entry per subject.
struct Arrangement {
  std::vector<std::size_t> design_rows;  ///< The subject whose group and covariates each subject is assigned.
  std::vector<double> signs;
  std::vector<std::vector<std::size_t>> score_orders;  ///< A permutation of the within-subject scores.
};

/// The linear model of one effect for many variables. It holds the residuals of the model without that effect, and
/// refits the effect to rearrangements of them (Freedman and Lane).
class EffectModel {
 public:
  /// `values` has the variables of each subject and cell, with the cell varying fastest. The two bases are those of a
  /// BetweenModel, and `cell_contrasts` is from make_permutable_term_contrasts().
  EffectModel(std::span<const std::span<const double>> values, Eigen::MatrixXd model_basis,
              Eigen::MatrixXd hypothesis_basis, const Eigen::MatrixXd& cell_contrasts);

  /// Returns the observed arrangement.
  Arrangement make_identity_arrangement() const;
  /// Returns each variable's partial eta squared, which is an increasing function of its F. If the effect has one
  /// degree of freedom, it has the sign of the contrast. It is NaN for a variable that has a missing value or no error
  /// variance. The view is valid until the next call.
  std::span<const double> compute_signed_eta2(const Arrangement& arrangement);

 private:
  std::span<double> get_residuals(std::size_t subject_index, std::size_t score_index) {
    return std::span(residuals_)
        .subspan((subject_index * score_count_ + score_index) * variable_count_, variable_count_);
  }
  /// Fills `projections_` for `count` variables from `first_variable` on.
  void project_residuals(const Arrangement& arrangement, std::size_t score_index, std::size_t first_variable,
                         std::size_t count);
  void subtract_null_model();
  void exclude_untestable_variables(std::span<const std::span<const double>> values);

  Eigen::MatrixXd model_basis_;
  Eigen::MatrixXd hypothesis_basis_;
  std::size_t subject_count_;
  std::size_t variable_count_;
  std::size_t score_count_;
  std::vector<double> residuals_;  ///< Indexed by subject, score and variable.
  std::vector<double> total_ss_;   ///< Per variable. No arrangement changes it. NaN if the variable is excluded.
  std::vector<std::vector<double>> projections_;  ///< Indexed by column of `model_basis_` and variable.
  std::vector<double> signed_eta2_;
};

}  // namespace spikestudy
