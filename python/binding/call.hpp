// One call from Python: its options, its notices, and its way back to the interpreter.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "binding.hpp"
#include "gil.hpp"
#include "sparserec/context.hpp"
#include "sparserec/error.hpp"
#include "sparserec/workbench/option_values.hpp"

namespace sparserec::python {

/// Options as keywords: `missing=0` and `feedback="implicit"`.
std::string as_keywords(const Message& message);

class Call : public workbench::OptionValues {
 public:
  using Given = std::vector<std::pair<std::string, std::string>>;

  /// `groups` name the options that it takes. `progress` is None, or takes a task, and how much of
  /// it is done of a total.
  Call(const std::vector<std::string>& groups, const Given& given, nb::object progress);

  const Context& context() const { return context_; }

  /// Runs `work(context)` without the GIL. A signal handler's exception, such as that of Ctrl-C,
  /// stops the work and is passed on.
  template <class Work>
  auto run(const Work& work) const try {
    const Unlocked unlocked;
    return work(context_);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) rethrow_interruption();
    throw;
  }

  /// Each with whether it is routine.
  std::vector<std::pair<std::string, bool>> take_notices();

 private:
  struct Link;

  void rethrow_interruption() const;

  std::shared_ptr<Link> link_;  // A split keeps a copy of the context.
  Context context_;
};

}  // namespace sparserec::python
