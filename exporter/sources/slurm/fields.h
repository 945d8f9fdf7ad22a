#pragma once

// Readers for fields whose shape differs between API versions. A wrong type throws Error(kParse).

#include <optional>
#include <string>
#include <vector>

#include "io/json.h"

namespace exporter::slurm {

// A plain number, or one wrapped as {"set": true, "number": n}. Nothing if null, absent or not set.
std::optional<double> OptionalNumber(const Json& field);

// The same, for a number that must be there and cannot be negative.
double Quantity(const Json& field);

// Nothing for 0, which Slurm writes for "never".
std::optional<double> Timestamp(const Json& field);

// One word or a list of them, in lower case.
std::vector<std::string> Words(const Json& field);

// The first of two fields that is there: a name and what other versions call it.
Json Either(const Json& field, const Json& other);

}  // namespace exporter::slurm
