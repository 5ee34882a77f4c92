// The univariate tests of the multivariate model. Each subset of the within factors is an error stratum. Orthonormal
// contrasts transform a subject's cell values into scores. The residuals of the between-subject model of
// the scores are the stratum's error, and contrasts of its coefficients are the effects.

#include "mixed_model.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "distributions.hpp"
#include "factor_grid.hpp"
#include "factorial/between_model.hpp"
#include "moments.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// The matrices have one column per within-subject cell.
struct CellData {
  MatrixXd projections;  ///< The coordinates of the fitted values in BetweenModel::get_basis().
  MatrixXd residuals;    ///< One row per subject.
  double ss_tolerance = 0;
};

CellData fit_cells(const SubjectMeans& means, const BetweenModel& model) {
  const auto values = extract_values(means.table);
  const auto subject_count = static_cast<Index>(means.subject_count);
  MatrixXd residuals =
      Eigen::Map<const MatrixXd>(values.data(), std::ssize(values) / subject_count, subject_count).transpose();
  residuals.array() -= compute_mean(values);
  const MatrixXd projections = model.get_basis().transpose() * residuals;
  residuals -= model.get_basis() * projections;
  return {projections, residuals, static_cast<double>(values.size()) * std::pow(compute_rounding_tolerance(values), 2)};
}

struct BetweenEffect {
  std::string name;  ///< Empty for the intercept.
  MatrixXd hypothesis_basis;
};

/// Returns the intercept, the main effects, the covariates and the interactions, which is the order of R's terms().
std::vector<BetweenEffect> list_between_effects(const BetweenModel& model, const AnovaDesign& design,
                                                const std::vector<Covariate>& covariates) {
  std::vector<BetweenEffect> effects;
  for (const Term term : list_terms(design.between_factors.size())) {
    effects.push_back({append_term_name("", term, design.between_factors),
                       model.make_hypothesis_basis(model.make_factor_contrasts(term))});
    if (effects.size() != 1 + design.between_factors.size()) continue;
    for (std::size_t i = 0; i < covariates.size(); ++i)
      effects.push_back({covariates[i].name, model.make_hypothesis_basis(model.make_covariate_contrast(i))});
  }
  return effects;
}

/// `cell_count` is the number of within-subject cells of the entire design, which R uses in the second-order term.
void add_mauchly_test(Sphericity& result, double log_w, double k, double df, double cell_count) {
  const double m = df - (2 * k * k + k + 2) / (6 * k);
  const double weight =
      (k + 2) * (k - 1) * (k - 2) * (2 * k * k * k + 6 * k * k + 3 * cell_count + 2) / (288 * k * k * m * m);
  result.mauchly_w = std::exp(log_w);
  result.mauchly_chi2 = -m * log_w;
  result.mauchly_df = k * (k + 1) / 2 - 1;
  const double first_order_p = compute_chi_square_upper_tail(result.mauchly_chi2, result.mauchly_df);
  const double second_order_tail = compute_chi_square_upper_tail(result.mauchly_chi2, result.mauchly_df + 4);
  result.mauchly_p_first_order = first_order_p;
  result.mauchly_p = std::min(first_order_p + weight * (second_order_tail - first_order_p), 1.0);
}

/// Computes all members of Sphericity except the degrees of freedom and p values of the corrected tests.
Sphericity compute_sphericity(const MatrixXd& residual_scores, double df, double cell_count) {
  const auto k = static_cast<double>(residual_scores.cols());
  MatrixXd error_matrix = residual_scores.transpose() * residual_scores;
  error_matrix *= k / error_matrix.trace();
  Sphericity result;
  const double epsilon = result.greenhouse_geisser.epsilon = k / error_matrix.squaredNorm();
  if (df < k) return result;
  const Eigen::VectorXd pivots = error_matrix.ldlt().vectorD();
  if (!(pivots.minCoeff() > 1e-12)) return result;
  add_mauchly_test(result, pivots.array().log().sum(), k, df, cell_count);
  result.hf_epsilon_raw = ((df + 1) * k * epsilon - 2) / (k * std::max(df - k * epsilon, 0.0));
  result.huynh_feldt.epsilon = std::min(result.hf_epsilon_raw, 1.0);
  return result;
}

void add_f_tests(AnovaEffect& effect, double total_error_ss) {
  const auto df1 = static_cast<double>(effect.df1);
  const auto df2 = static_cast<double>(effect.df2);
  effect.f = (effect.ss / df1) / (effect.ss_error / df2);
  effect.p = compute_f_upper_tail(effect.f, df1, df2);
  effect.partial_eta2 = effect.ss / (effect.ss + effect.ss_error);
  effect.generalised_eta2 = effect.ss / (effect.ss + total_error_ss);
  for (auto* test : {&effect.sphericity.greenhouse_geisser, &effect.sphericity.huynh_feldt}) {
    test->df1 = test->epsilon * df1;
    test->df2 = test->epsilon * df2;
    test->p = compute_f_upper_tail(effect.f, test->df1, test->df2);
  }
}

}  // namespace

std::vector<AnovaEffect> fit_mixed_model(const SubjectMeans& means, const AnovaDesign& design) {
  const BetweenModel model(means, design.between_factors);
  const auto between_effects = list_between_effects(model, design, means.table.covariates);
  const auto within_level_counts = FactorGrid(means.table, design.within_factors).get_level_counts();
  const auto data = fit_cells(means, model);
  const auto apply_ss_tolerance = [&](double ss) { return ss > data.ss_tolerance ? ss : 0; };
  const auto df = model.get_error_df();

  std::vector<AnovaEffect> effects;
  for (const Term within_term : list_terms(design.within_factors.size())) {
    report_progress();
    const MatrixXd contrasts = make_term_contrasts(within_term, within_level_counts);
    const MatrixXd fitted_scores = data.projections * contrasts;
    const MatrixXd residual_scores = data.residuals * contrasts;
    const auto k = static_cast<std::size_t>(contrasts.cols());
    AnovaEffect stratum{
        .ss_error = apply_ss_tolerance(residual_scores.squaredNorm()), .df2 = df * k, .within_contrast_count = k};
    if (k > 1 && stratum.ss_error > 0) {
      stratum.sphericity =
          compute_sphericity(residual_scores, static_cast<double>(df), static_cast<double>(contrasts.rows()));
    }
    for (const auto& [between_name, hypothesis_basis] : between_effects) {
      if (within_term == 0 && between_name.empty()) continue;
      auto& effect = effects.emplace_back(stratum);
      effect.name = append_term_name(between_name, within_term, design.within_factors);
      effect.ss = apply_ss_tolerance(MatrixXd(hypothesis_basis.transpose() * fitted_scores).squaredNorm());
      effect.df1 = k * hypothesis_basis.cols();
      if (effect.ss_error > 0) add_f_tests(effect, data.residuals.squaredNorm());
    }
  }
  return effects;
}

}  // namespace spikestudy
