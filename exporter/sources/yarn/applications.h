#pragma once

#include <optional>
#include <string_view>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::yarn {

inline constexpr std::string_view kActiveApplications =
    "apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING&deSelects=resourceRequests";

// One record of `/apps`; nothing if the application is over.
std::optional<Job> ReadJob(const Json& app);

}  // namespace exporter::yarn
