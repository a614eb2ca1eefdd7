// The lists of a Model: one, a batch, or everyone's.
#include <algorithm>
#include <cmath>
#include <utility>

#include "api/subject.hpp"
#include "base/parallel.hpp"

namespace sparserec {
namespace {

std::vector<Index> sorted_indices(const Ids& ids, std::span<const std::string> names) {
  std::vector<Index> indices;
  indices.reserve(names.size());
  for (const std::string& name : names) {
    if (const auto index = ids.find(name)) indices.push_back(*index);
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

/// Makes lists under one set of options, whose ids it looks up once.
class Lister {
 public:
  Lister(const FittedModel& model, const ListOptions& options)
      : model_(model),
        options_(options),
        excluded_(sorted_indices(model.items(), options.exclude)) {
    if (options.only) only_ = sorted_indices(model.items(), *options.only);
  }

  Recommendations list(const Subject& subject) const {
    const ListRequest request = request_of(subject);
    return present(subject, model_.recommend({&request, 1}, options_.count).front());
  }

  /// The lists of `count` subjects, in parallel.
  std::vector<Recommendations> lists(std::size_t count, FunctionRef<Subject(std::size_t)> subject,
                                     const Context& context) const {
    std::vector<Recommendations> all(count);
    parallel_for(context, count, batch_size(), [&](Block batch) {
      std::vector<Subject> subjects;
      std::vector<ListRequest> requests;
      for (std::size_t i = batch.begin; i < batch.end; ++i) subjects.push_back(subject(i));
      std::ranges::transform(subjects, std::back_inserter(requests),
                             [&](const Subject& one) { return request_of(one); });
      const auto ranked = model_.recommend(requests, options_.count);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        all[batch.begin + i] = present(subjects[i], ranked[i]);
      }
    });
    return all;
  }

  /// The scorer's best, unless the lists are so long that memory matters more.
  std::size_t batch_size() const {
    constexpr std::size_t most_picks = 1 << 16;
    const std::size_t length = std::min<std::size_t>(options_.count, model_.items().size());
    return std::clamp<std::size_t>(most_picks / (length + 1), 1, model_.scorer().batch_size());
  }

 private:
  ListRequest request_of(const Subject& subject) const {
    ListRequest request{subject.query(), {.excluded = excluded_}};
    if (!options_.keep_seen) request.filter.seen = subject.query().seen.indices;
    if (options_.only) request.filter.only = only_;
    return request;
  }

  Recommendations present(const Subject& subject, std::span<const Ranked> ranked) const {
    Recommendations list{.basis = basis(subject),
                         .shortfall = shortfall(subject, ranked.size()),
                         .unknown_items = subject.unknown_items()};
    list.picks.reserve(ranked.size());
    for (const auto& [item, score, fallback] : ranked) {
      list.picks.push_back(
          {std::string(model_.items()[item]), score, fallback, std::string(model_.title(item))});
      if (options_.explain && !fallback) list.picks.back().reasons = reasons(subject, item);
    }
    return list;
  }

  Recommendations::Basis basis(const Subject& subject) const {
    using enum Recommendations::Basis;
    if (subject.is_unknown_user()) return unknown_user;
    return model_.recipe().can_rank(subject.query()) ? history : no_evidence;
  }

  Recommendations::Shortfall shortfall(const Subject& subject, std::size_t listed) const {
    using enum Recommendations::Shortfall;
    if (listed == options_.count) return none;
    const std::size_t others = model_.items().size() - listed;
    if (others == 0) return catalogue;
    return others == request_of(subject).filter.seen.size() ? seen : filters;
  }

  std::optional<Reasons> reasons(const Subject& subject, Index item) const {
    std::optional<Explanation> explanation = model_.scorer().explain(subject.query(), item);
    if (!explanation) return std::nullopt;
    std::erase_if(explanation->terms,
                  [](Explanation::Term term) { return !(std::abs(term.contribution) > 0); });
    std::ranges::sort(explanation->terms, {}, [](Explanation::Term term) {
      return std::pair(-term.contribution, term.item);
    });
    Reasons named{explanation->base};
    for (const auto& [cause, contribution] : explanation->terms) {
      named.terms.push_back({std::string(model_.items()[cause]), contribution});
    }
    return named;
  }

  const FittedModel& model_;
  const ListOptions& options_;
  std::vector<Index> excluded_;
  std::vector<Index> only_;
};

}  // namespace

Recommendations Model::recommend(std::string_view user, const ListOptions& options) const {
  return Lister(*fitted_, options).list({*fitted_, user});
}

Recommendations Model::recommend(const History& history, const ListOptions& options) const {
  return Lister(*fitted_, options).list({*fitted_, history});
}

std::vector<Recommendations> Model::recommend_batch(std::span<const std::string> users,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  const auto subject = [&](std::size_t i) { return Subject(*fitted_, users[i]); };
  return Lister(*fitted_, options).lists(users.size(), subject, context);
}

std::vector<Recommendations> Model::recommend_batch(std::span<const History> histories,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  const auto subject = [&](std::size_t i) { return Subject(*fitted_, histories[i]); };
  return Lister(*fitted_, options).lists(histories.size(), subject, context);
}

void Model::recommend_all(const std::function<void(std::string_view, Recommendations)>& take,
                          const ListOptions& options, const Context& context) const {
  const Lister lister(*fitted_, options);
  const std::size_t everyone = users().size();
  const std::size_t window = 16 * lister.batch_size() * worker_count(context);
  for (std::size_t first = 0; first < everyone; first += window) {
    checkpoint(context, {"recommending", first, everyone});
    const auto subject = [&](std::size_t i) { return Subject(*fitted_, Index(first + i)); };
    auto lists = lister.lists(std::min(window, everyone - first), subject, context);
    for (std::size_t i = 0; i < lists.size(); ++i) take(users()[first + i], std::move(lists[i]));
  }
}

}  // namespace sparserec
