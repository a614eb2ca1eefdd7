#include "recommend/training/gibbs/sampler.hpp"

#include <cmath>
#include <utility>

#include "linalg/csr.hpp"
#include "linalg/rows.hpp"
#include "linalg/spectrum.hpp"

namespace sparserec::gibbs {
namespace {

// How far to trust that all are equally noisy, in ratings. Users differ more than items do.
constexpr double user_prior_strength = 10;
constexpr double item_prior_strength = 30;
/// In the first sweeps the factors are mostly noise, from which no prior should be learnt.
constexpr std::size_t warm_up_sweeps = 3;
constexpr float overrelaxation = 0.6F;
/// Few enough that the factors hardly rotate.
constexpr std::size_t sweeps_a_merge = 8;

/// Stands in for a burn-in, and makes a short run the start of a long one.
double sweep_weight(std::size_t sweep) {
  const double rise = std::pow(static_cast<double>(sweep) / 12, 3);
  return rise / (1 + rise);
}

Features describe_items(const TrainingData& data, SparseView rated, bool with_metadata,
                        const Context& context) {
  return describe_rows(transpose(data.all().matrix(), context), rated,
                       with_metadata ? data.all().metadata() : ItemMetadata(), context);
}

template <class T>
void move_towards(std::span<const T> target, double share, std::span<T> mean) {
  for (std::size_t i = 0; i < mean.size(); ++i) {
    mean[i] += static_cast<T>(share) * (target[i] - mean[i]);
  }
}

template <class T>
void move_towards(MatrixSpan<const T> target, double share, BasicMatrix<T>& mean,
                  const Context& context) {
  for_each_row(target.rows, context,
               [&](std::size_t row) { move_towards(target.row(row), share, mean.row(row)); });
}

}  // namespace

Sampler::Sampler(const TrainingData& data, const SamplerOptions& options, const Context& context)
    : context_(context),
      ratings_(data.rated().matrix()),
      mean_(mean_rating(ratings_, context)),
      unit_(data.deviation()),
      values_(map_values(ratings_, context,
                         [&](Index, Index, float rating) { return (rating - mean_) / unit_; })),
      by_item_(transpose(by_user(), context)),
      users_(describe_rows(data.all().matrix(), ratings_, {}, context), options.rank,
             user_prior_strength, Random(context.seed, "first users")),
      items_(describe_items(data, by_item_, options.uses_metadata, context), options.rank,
             item_prior_strength, Random(context.seed, "first items")),
      recent_(data.users(), data.items(), users_.prior().links().rows, options.rank),
      posterior_{{data.users(), data.items(), recent_.links.rows(), options.stored_rank}} {
  if (data.rated().times().empty()) return;
  add_time_biases(data.rated().times(), options.periods, data.shape().users);
}

// A length that parts no user's ratings further than the one before it adds nothing.
void Sampler::add_time_biases(std::span<const Time> times, std::span<const Time> lengths,
                              double users) {
  auto coarser_periods = static_cast<Offset>(users);
  for (const Time length : lengths) {
    TimeBiasSampler level(ratings_, times, length);
    if (level.expected().biases.entries() == coarser_periods) continue;
    coarser_periods = level.expected().biases.entries();
    posterior_.time_biases.push_back(level.expected());
    time_biases_.push_back(std::move(level));
    residuals_.resize(values_.size());
  }
}

double Sampler::sweep() {
  const Random random = Random(context_.seed, "sweep").at(sweeps_++);
  const bool is_warm = sweeps_ > warm_up_sweeps;
  const Overrelaxation relaxation(is_warm ? overrelaxation : 0);
  users_.draw_rows(by_user(), items_, relaxation, random.at(0), residuals_, context_);
  for (std::size_t i = 0; i < time_biases_.size(); ++i) {
    time_biases_[i].draw(users_.precisions(), items_.precisions(), values_, residuals_,
                         random.at(1).at(i), context_);
  }
  if (!time_biases_.empty()) by_item_ = transpose(by_user(), context_);
  const double noise = items_.draw_rows(by_item_, users_, relaxation, random.at(2), {}, context_) /
                       static_cast<double>(values_.size());
  users_.draw_prior(is_warm, relaxation, random.at(3), context_);
  items_.draw_prior(is_warm, relaxation, random.at(4), context_);
  record(noise);
  if (sweeps_ % sweeps_a_merge == 0) posterior();
  return noise;
}

void Sampler::record(double noise) {
  const double weight = sweep_weight(sweeps_);
  recent_weight_ += weight;
  total_weight_ += weight;
  const double share = weight / recent_weight_;
  move_towards(users_.expected(), share, recent_.users, context_);
  move_towards(items_.expected(), share, recent_.items, context_);
  move_towards(users_.prior().links(), share, recent_.links, context_);
  const SmallMatrix covariance = Spectrum(users_.prior().precision()).power(-1);
  move_towards(covariance.view(), share, recent_.covariance, context_);
  for (std::size_t i = 0; i < time_biases_.size(); ++i) {
    move_towards<float>(time_biases_[i].expected().biases.values, weight / total_weight_,
                        posterior_.time_biases[i].biases.values);
  }
  posterior_.noise += weight / total_weight_ * (noise - posterior_.noise);
}

const Posterior& Sampler::posterior() {
  if (recent_weight_ > 0) {
    posterior_.summary =
        merge(posterior_.summary, recent_, recent_weight_ / total_weight_, context_);
    recent_weight_ = 0;
  }
  return posterior_;
}

}  // namespace sparserec::gibbs
