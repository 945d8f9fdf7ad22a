#pragma once

// The three kinds of value that the Kubernetes API writes as text. Each throws Error(kParse) on any other.

#include <string_view>

namespace exporter::yunikorn {

// "250m", "123456789n", "100Mi", "1E3": in cores or bytes. Never negative.
double ParseQuantity(std::string_view text);

// "15.021s", "1m0.5s".
double ParseWindowSeconds(std::string_view text);

// "2027-01-02T15:04:05Z", as Unix time.
double ParseTimestampSeconds(std::string_view text);

}  // namespace exporter::yunikorn
