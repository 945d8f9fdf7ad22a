#pragma once

namespace exporter {

// Sets the limits and the allocator's habits for the whole process. Call before any thread starts.
void SetUpProcess();

}  // namespace exporter
