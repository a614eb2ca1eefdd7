#include "call.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/value.hpp"

namespace sparserec::python {
namespace {

std::vector<workbench::Option> options_of(const std::vector<std::string>& groups) {
  using namespace workbench;
  static const std::map<std::string, std::vector<Option>> by_name{
      {"running", options_of_running()},
      {"reading", options_of_reading()},
      {"splitting", options_of_splitting()},
      {"evaluation", options_of_evaluation()},
      {"tuning", options_of_tuning()},
      {"writing", {{"force", "", "replace a file that is not an earlier output of this kind"}}}};
  std::vector<Option> options;
  for (const std::string& group : groups) options = joined(std::move(options), by_name.at(group));
  return options;
}

const char* exception_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return "ArgumentError";
    case ErrorCode::bad_data:
      return "DataError";
    case ErrorCode::io:
      return "FileError";
    case ErrorCode::out_of_memory:
      return "MemoryLimitError";
    case ErrorCode::numerical:
      return "NumericalError";
    case ErrorCode::unsupported:
      return "UnsupportedError";
    default:
      return "Error";
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const nb::object type =
      nb::module_::import_("sparserec._errors").attr(exception_name(error.code()));
  PyErr_SetString(type.ptr(), as_keywords(error.message()).c_str());
}

}  // namespace

std::string as_keywords(const Message& message) {
  return workbench::printable(message.spell([](const OptionMention& option) {
    if (option.value.empty()) return option.name;
    if (option.value == "''") return option.name + "=\"\"";
    const bool is_number = option.value.find_first_not_of("-.0123456789") == std::string::npos;
    return option.name + '=' + (is_number ? option.value : '"' + option.value + '"');
  }));
}

struct Call::Link {
  using Clock = std::chrono::steady_clock;

  /// Enters Python at most ten times a second, since the GIL may take milliseconds to come.
  void visit_python(Clock::time_point& last, const std::function<void()>& visit) {
    if (std::this_thread::get_id() != thread || is_stopped) return;
    if (Clock::now() - last < std::chrono::milliseconds(100)) return;
    const nb::gil_scoped_acquire locked;
    try {
      visit();
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
      is_stopped = true;
    }
    last = Clock::now();
  }

  nb::object progress;
  std::thread::id thread = std::this_thread::get_id();
  Clock::time_point last_signals = Clock::now();
  Clock::time_point last_progress = last_signals;
  std::atomic<bool> is_stopped = false;
  std::exception_ptr interruption;
  std::mutex mutex;
  std::vector<Message> notices;
};

Call::Call(const std::vector<std::string>& groups, const Given& given, nb::object progress)
    : OptionValues{options_of(groups)}, link_(std::make_shared<Link>()) {
  for (const auto& [name, value] : given) add(name, value);
  context_ = workbench::to_context(*this);
  context_.force = has("force");
  context_.notice = [link = link_](const Message& message) {
    const std::lock_guard lock(link->mutex);
    link->notices.push_back(message);
  };
  context_.cancelled = [link = link_] {
    link->visit_python(link->last_signals, [] {
      yield_to_exit();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    return link->is_stopped.load();
  };
  if (progress.is_none()) return;
  link_->progress = std::move(progress);
  context_.progress = [link = link_](const Progress& state) {
    link->visit_python(link->last_progress, [&] {
      link->progress(workbench::printable(state.task), state.done, state.total);
    });
  };
}

void Call::rethrow_interruption() const {
  if (link_->interruption) std::rethrow_exception(std::exchange(link_->interruption, nullptr));
}

std::vector<std::pair<std::string, bool>> Call::take_notices() {
  std::vector<std::pair<std::string, bool>> taken;
  {
    const std::lock_guard lock(link_->mutex);
    for (const Message& notice : std::exchange(link_->notices, {}))
      taken.emplace_back(as_keywords(notice), notice.is_routine());
  }
  rethrow_interruption();  // It may have come after the work's last look.
  return taken;
}

void bind_calls(nb::module_& module) {
  nb::register_exception_translator(translate);
  nb::class_<Call>(module, "Call")
      .def(nb::init<const std::vector<std::string>&, const Call::Given&, nb::object>(), nb::arg(),
           nb::arg(), nb::arg().none())
      .def("take_notices", &Call::take_notices);
  module.def("options", [](const std::string& group) {
    nb::list options;
    for (const workbench::Option& option : options_of({group}))
      options.append(nb::make_tuple(option.name, option.value, as_keywords(option.help),
                                    option.is_repeatable));
    return options;
  });
}

}  // namespace sparserec::python
