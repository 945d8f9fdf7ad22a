find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL 3 REQUIRED)
# A cached answer gives the flags in another order, so a second configure would rebuild everything.
unset(libraries_FOUND CACHE)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  krb5 krb5-gssapi libcrypt libcurl>=7.87 libisal libsodium libutf8proc libxml-2.0 prometheus-cpp-core yaml-cpp zlib)
include(${CMAKE_CURRENT_LIST_DIR}/httplib.cmake)

add_library(exporter_dependencies INTERFACE)
target_include_directories(exporter_dependencies SYSTEM INTERFACE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(exporter_dependencies INTERFACE
  PkgConfig::libraries CLI11::CLI11 fmt::fmt spdlog::spdlog simdjson::simdjson OpenSSL::SSL
  Threads::Threads ${CMAKE_DL_LIBS})
