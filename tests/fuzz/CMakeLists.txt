# Each NAME.cpp is a libFuzzer target with its seeds in corpus/NAME/. Without FUZZ they are linked to a
# driver that replays the files it is given, which the ordinary tests run.
option(FUZZ "Link the fuzz targets to libFuzzer (needs Clang)" OFF)

add_library(fuzz_replay STATIC replay/main.cpp)
target_link_libraries(fuzz_replay PRIVATE exporter_core)
if(FUZZ)
  target_compile_options(exporter_core PRIVATE -fsanitize=fuzzer-no-link)
endif()

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(file IN LISTS targets)
  get_filename_component(name ${file} NAME_WE)
  add_executable(fuzz_${name} ${file})
  target_link_libraries(fuzz_${name} PRIVATE exporter_core)
  if(FUZZ)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(fuzz_${name} PRIVATE -O0)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
  endif()
endforeach()
