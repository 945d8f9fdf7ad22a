#pragma once

#include "metrics/own_metrics.h"
#include "serve/pollers.h"
#include "web/message.h"

namespace exporter {

// Answers from what the pollers last published; no request ever reaches a scheduler.
WebReply Route(const WebRequest& request, Pollers::Set running, const OwnMetrics& own_metrics);

}  // namespace exporter
