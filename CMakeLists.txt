cmake_minimum_required(VERSION 3.22)
project(cluster_exporter VERSION 0.1.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" OFF)
option(WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
set(SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Structs are filled with designated initializers, which leave the other fields at their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
if(WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(SANITIZE)
  add_compile_options(-fsanitize=${SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/unity.cmake)

unity_sources(core_sources exporter)
add_library(exporter_core STATIC ${core_sources})
target_include_directories(exporter_core PUBLIC exporter)
target_link_libraries(exporter_core PUBLIC exporter_dependencies)
target_compile_definitions(exporter_core PUBLIC EXPORTER_VERSION="${PROJECT_VERSION}")
set_target_properties(exporter_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

add_executable(cluster_exporter exporter/main.cpp)
target_link_libraries(cluster_exporter PRIVATE exporter_core)

include(cmake/install.cmake OPTIONAL)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
