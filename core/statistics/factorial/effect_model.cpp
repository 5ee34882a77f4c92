#include "effect_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "moments.hpp"

namespace spikestudy {
namespace {

/// The number of variables that are processed together, so that their sums stay in the L1 cache.
constexpr std::size_t variable_block_size = 256;
/// An error sum of squares below this fraction of the total is rounding error.
constexpr double relative_ss_tolerance = 1e-12;

/// Adds `weight` times the first `sums.size()` elements of `values` to `sums`.
void add_scaled(std::span<double> sums, double weight, std::span<const double> values) {
  if (weight == 0) return;
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * values[i];
}

void add_squares(std::span<double> sums, std::span<const double> values) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i] * values[i];
}

}  // namespace

EffectModel::EffectModel(std::span<const std::span<const double>> values, Eigen::MatrixXd model_basis,
                         Eigen::MatrixXd hypothesis_basis, const Eigen::MatrixXd& cell_contrasts)
    : model_basis_(std::move(model_basis)),
      hypothesis_basis_(std::move(hypothesis_basis)),
      subject_count_(model_basis_.rows()),
      variable_count_(values.front().size()),
      score_count_(cell_contrasts.cols()),
      residuals_(subject_count_ * score_count_ * variable_count_),
      total_ss_(variable_count_),
      projections_(model_basis_.cols()),
      signed_eta2_(variable_count_) {
  const std::size_t cell_count = cell_contrasts.rows();
  for (std::size_t row = 0; row < values.size(); ++row) {
    for (std::size_t score = 0; score < score_count_; ++score)
      add_scaled(get_residuals(row / cell_count, score), cell_contrasts(row % cell_count, score), values[row]);
  }
  subtract_null_model();
  exclude_untestable_variables(values);
}

Arrangement EffectModel::make_identity_arrangement() const {
  Arrangement arrangement{std::vector<std::size_t>(subject_count_), std::vector<double>(subject_count_, 1)};
  std::iota(arrangement.design_rows.begin(), arrangement.design_rows.end(), 0);
  std::vector<std::size_t> score_order(score_count_);
  std::iota(score_order.begin(), score_order.end(), 0);
  arrangement.score_orders.assign(subject_count_, score_order);
  return arrangement;
}

void EffectModel::project_residuals(const Arrangement& arrangement, std::size_t score_index, std::size_t first_variable,
                                    std::size_t count) {
  for (auto& projection : projections_) projection.assign(count, 0);
  for (std::size_t subject = 0; subject < subject_count_; ++subject) {
    const auto residuals =
        get_residuals(subject, arrangement.score_orders[subject][score_index]).subspan(first_variable);
    for (std::size_t column = 0; column < projections_.size(); ++column) {
      add_scaled(projections_[column],
                 arrangement.signs[subject] * model_basis_(arrangement.design_rows[subject], column), residuals);
    }
  }
}

void EffectModel::subtract_null_model() {
  const Eigen::MatrixXd effect_basis = model_basis_.lazyProduct(hypothesis_basis_);
  const Eigen::MatrixXd null_weights = model_basis_ - effect_basis.lazyProduct(hypothesis_basis_.transpose());
  const auto observed_arrangement = make_identity_arrangement();
  for (std::size_t score = 0; score < score_count_; ++score) {
    project_residuals(observed_arrangement, score, 0, variable_count_);
    for (std::size_t subject = 0; subject < subject_count_; ++subject) {
      for (std::size_t column = 0; column < projections_.size(); ++column)
        add_scaled(get_residuals(subject, score), -null_weights(subject, column), projections_[column]);
      add_squares(total_ss_, get_residuals(subject, score));
    }
  }
}

void EffectModel::exclude_untestable_variables(std::span<const std::span<const double>> values) {
  const auto observed_eta2 = compute_signed_eta2(make_identity_arrangement());
  std::vector<double> variable_values(values.size());
  for (std::size_t variable = 0; variable < variable_count_; ++variable) {
    for (std::size_t row = 0; row < values.size(); ++row) variable_values[row] = values[row][variable];
    const double min_ss = static_cast<double>(values.size()) * std::pow(compute_rounding_tolerance(variable_values), 2);
    const bool is_testable =
        total_ss_[variable] > min_ss && std::abs(observed_eta2[variable]) < 1 - relative_ss_tolerance;
    if (!is_testable) total_ss_[variable] = undefined_value;
  }
}

std::span<const double> EffectModel::compute_signed_eta2(const Arrangement& arrangement) {
  const bool is_signed = score_count_ == 1 && hypothesis_basis_.cols() == 1;
  std::array<double, variable_block_size> contrast_buffer, model_ss_buffer, effect_ss_buffer;
  for (std::size_t first = 0; first < variable_count_; first += variable_block_size) {
    const std::size_t count = std::min(variable_block_size, variable_count_ - first);
    const auto contrast_values = std::span(contrast_buffer).first(count);
    const auto model_ss = std::span(model_ss_buffer).first(count);
    const auto effect_ss = std::span(effect_ss_buffer).first(count);
    std::ranges::fill(model_ss, 0);
    std::ranges::fill(effect_ss, 0);
    for (std::size_t score = 0; score < score_count_; ++score) {
      project_residuals(arrangement, score, first, count);
      for (const auto& projection : projections_) add_squares(model_ss, projection);
      for (Eigen::Index contrast = 0; contrast < hypothesis_basis_.cols(); ++contrast) {
        std::ranges::fill(contrast_values, 0);
        for (std::size_t column = 0; column < projections_.size(); ++column)
          add_scaled(contrast_values, hypothesis_basis_(column, contrast), projections_[column]);
        add_squares(effect_ss, contrast_values);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      // std::max() returns its first argument if that is NaN.
      const double error_ss = std::max(total_ss_[first + i] - model_ss[i], 0.0);
      signed_eta2_[first + i] =
          std::copysign(effect_ss[i] / (effect_ss[i] + error_ss), is_signed ? contrast_values[i] : 1);
    }
  }
  return signed_eta2_;
}

}  // namespace spikestudy
