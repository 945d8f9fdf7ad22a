#pragma once

#include <string>
#include <string_view>

namespace exporter::hadoop {

// container_[eEPOCH_]TIME_APPLICATION_ATTEMPT_NUMBER belongs to application_TIME_APPLICATION.
// Empty if the text is no such id.
std::string ApplicationOf(std::string_view container);

}  // namespace exporter::hadoop
