// Metrics of the answers to a protocol, whoever gave them.
#pragma once

#include <span>

#include "eval/protocol.hpp"
#include "eval/tally.hpp"
#include "metrics/metric.hpp"

namespace sparserec {

Measurement measure(const Metric& metric, std::span<const Prediction> estimates,
                    const Protocol& protocol, const Context& context);

Measurement measure(const Metric& metric, const Lists& lists, const Protocol& protocol,
                    const Context& context);

}  // namespace sparserec
