# Stands in for NVIDIA's library. Tests put its folder on LD_LIBRARY_PATH, so it is loaded as the real one is.
add_library(fake_nvml SHARED fake_nvml.cpp)
target_compile_options(fake_nvml PRIVATE -O0)
set_target_properties(fake_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_nvml)
