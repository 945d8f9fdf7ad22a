#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "serve/poller.h"

namespace exporter {

// Prometheus's http_sd list of the host exporters. Nothing while a scheduler that has any is unreachable:
// on an error Prometheus keeps its last list, whereas an empty one would drop every target.
std::optional<std::string> DiscoverHostExporters(std::span<const std::shared_ptr<Poller>> pollers);

}  // namespace exporter
