#include "sources/slurm/token.h"

#include <algorithm>
#include <string>

#include "io/base64.h"
#include "io/error.h"
#include "io/json.h"
#include "model/text.h"

namespace exporter::slurm {

std::optional<double> TokenExpiry(std::string_view token) {
  const std::vector<std::string_view> parts = Split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  // Tokens use the URL-safe alphabet, without padding.
  std::string claims(parts[1]);
  std::ranges::replace(claims, '-', '+');
  std::ranges::replace(claims, '_', '/');
  claims.append((4 - claims.size() % 4) % 4, '=');
  try {
    return JsonDocument(DecodeBase64(claims).value_or(""))["exp"].OptionalNumber();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace exporter::slurm
