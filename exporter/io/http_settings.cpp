#include "io/http_settings.h"

#include "io/error.h"
#include "io/files.h"
#include "model/text.h"

namespace exporter {

std::string Secret::Read() const {
  if (file.empty()) return value;
  try {
    const std::string text = ReadFile(file);
    std::string_view secret = text;
    for (const std::string_view prefix : {std::string_view("\uFEFF"), file_prefix}) {
      secret = Trim(secret.substr(secret.starts_with(prefix) ? prefix.size() : 0));
    }
    return std::string(secret);
  } catch (const Error& error) {
    throw Error(Reason::kAuth, error.what(), error.cure());
  }
}

}  // namespace exporter
