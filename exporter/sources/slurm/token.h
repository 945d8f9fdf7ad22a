#pragma once

#include <optional>
#include <string_view>

namespace exporter::slurm {

// When a JSON Web Token expires, in Unix time; nothing if it does not say, or is no such token. The
// signature is not checked: this only explains a refusal, which Slurm does not.
std::optional<double> TokenExpiry(std::string_view token);

}  // namespace exporter::slurm
