#pragma once

#include <optional>
#include <string_view>

#include "model/resources.h"

namespace exporter::hyperqueue {

// Which of our resources a HyperQueue resource is, if any.
std::optional<Resource> StandardResource(std::string_view name);

// Adds an amount of a HyperQueue resource, under our name and in our unit.
void AddAmount(Resources& resources, std::string_view name, double amount);

}  // namespace exporter::hyperqueue
