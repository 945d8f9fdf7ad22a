# Lists the .cpp files in the folders below `root`, and has each folder compiled as one unit. Parsing
# library headers once a folder instead of once a file cuts the time of a build, and of clang-tidy,
# to about a third. File-local names must therefore be unique within their folder.
function(unity_sources result root)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${root}/*.cpp)
  list(FILTER files INCLUDE REGEX "^${root}/.+/")
  foreach(file IN LISTS files)
    get_filename_component(folder ${file} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()
