#include "recommend/training/epochs.hpp"

#include <cmath>

#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

struct Record {
  Offset trained_on = 0;
  Offset validated_on = 0;
  std::size_t epochs = 0;
};

/// Its validation loss is least after 4 epochs, and it diverges in the 12th.
class ScriptedTrainer final : public Trainer {
 public:
  ScriptedTrainer(const Settings& settings, const TrainingData& data, Record& record)
      : Trainer(settings, data, data.context()), record_(record) {}

  double run_epoch(std::size_t epoch) override {
    CHECK(epoch == record_.epochs++);
    return record_.epochs == 12 ? NAN : 1;
  }
  double validation_loss(const TrainingData& held_out) override {
    record_.validated_on = held_out.all().size();
    return std::abs(4.0 - record_.epochs);
  }
  Arrays finish() override { return {}; }

 private:
  Record& record_;
};

std::vector<Record> run(std::string_view spec, const Ratings& ratings,
                        const Context& context = {}) {
  const std::vector<Parameter> parameters = with_epoch_parameters("10", {});
  std::vector<Record> records;
  records.reserve(2);
  const Settings settings(spec, parameters);
  const Arrays arrays =
      train_by_epochs(settings, {ratings, {}, context}, context, [&](const TrainingData& data) {
        records.push_back({data.all().size()});
        return std::unique_ptr<Trainer>(
            std::make_unique<ScriptedTrainer>(settings, data, records.back()));
      });
  CHECK(arrays.number("epochs") == records.back().epochs);
  return records;
}

}  // namespace

TEST_CASE("early stopping validates on a part, and then trains on everything") {
  const std::vector<Record> records = run("model:patience=2,validation=0.25", sample_ratings());
  REQUIRE(records.size() == 2);
  CHECK(records[0].epochs == 6);
  CHECK(records[0].trained_on + records[0].validated_on == sample_ratings().size());
  CHECK(records[0].validated_on == doctest::Approx(1500).epsilon(0.1));
  CHECK(records[1].epochs == 4);
  CHECK(records[1].trained_on == sample_ratings().size());
}

TEST_CASE("all epochs run without patience, or with too little data to validate on") {
  CHECK(run("model", sample_ratings()).front().epochs == 10);
  CHECK(run("model:patience=2", ratings_of(to_sparse({{4}}))).front().epochs == 10);
}

TEST_CASE("the epoch loop reports progress, and stops on cancellation or divergence") {
  std::uint64_t done = 0;
  const Context impatient{.progress = [&](const Progress& progress) { done = progress.done; },
                          .cancelled = [&] { return done == 3; }};
  check_error([&] { run("model", sample_ratings(), impatient); }, ErrorCode::cancelled);
  check_error([] { run("model:epochs=20", sample_ratings()); }, ErrorCode::numerical,
              {"model", "epoch 12", "smaller step"});
}

}  // namespace sparserec::testing
