#include "sources/slurm/fields.h"

#include "io/error.h"
#include "model/text.h"

namespace exporter::slurm {

std::optional<double> OptionalNumber(const Json& field) {
  if (!field.IsObject()) return field.OptionalNumber();
  if (!field["set"].IsBool()) throw Error(Reason::kParse, std::string(field.key()) + " is not a number");
  return field["set"].BoolOr(false) ? std::optional(field["number"].Number()) : std::nullopt;
}

double Quantity(const Json& field) {
  const std::optional<double> number = OptionalNumber(field);
  if (!number || *number < 0) throw Error(Reason::kParse, std::string(field.key()) + " is not a quantity");
  return *number;
}

std::optional<double> Timestamp(const Json& field) {
  const std::optional<double> seconds = OptionalNumber(field);
  return seconds > 0 ? seconds : std::nullopt;
}

std::vector<std::string> Words(const Json& field) {
  if (field.IsString()) return {Lower(field.String())};
  std::vector<std::string> words;
  for (const Json& word : field.Items()) words.push_back(Lower(word.String()));
  return words;
}

Json Either(const Json& field, const Json& other) { return field.Present() ? field : other; }

}  // namespace exporter::slurm
