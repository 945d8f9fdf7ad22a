// Prints what the views would, for test_formatting.py.
//   format_quantity amount|resources|percents [RESOURCE UNIT VALUE]...

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "views/quantity.h"

int main(int count, char** words) {
  using namespace exporter;
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.empty()) return 2;

  Resources resources;
  std::string amount;
  for (std::size_t index = 1; index + 2 < arguments.size(); index += 3) {
    const double value = std::strtod(arguments[index + 2].c_str(), nullptr);
    for (const Unit unit : {Unit::kCore, Unit::kByte, Unit::kInteger}) {
      if (NameOf(unit) != arguments[index + 1]) continue;
      resources.Add(arguments[index], unit, value);
      amount = views::FormatAmount(arguments[index], unit, value);
    }
  }
  if (arguments[0] == "amount") std::puts(amount.c_str());
  if (arguments[0] == "resources") std::puts(views::FormatResources(resources).c_str());
  if (arguments[0] == "percents") std::puts(views::FormatPercents(resources).c_str());
}
