# Sets HTTPLIB_INCLUDE_DIR. Releases before 0.43 read requests without limits, and distributions still
# ship them, so the header comes from the system only if new enough, else from conda-forge, else upstream.
set(httplib_minimum 0.43)
set(httplib_pinned 0.43.2)
set(httplib_pinned_sha256 659313d571e952d63ad57a406868df7321fe0668593c43fc601427391a82bd78)

function(httplib_is_usable result folder)
  set(${result} FALSE PARENT_SCOPE)
  if(EXISTS ${folder}/httplib.h)
    file(STRINGS ${folder}/httplib.h version REGEX "define CPPHTTPLIB_VERSION \"")
    # A distribution's split header has the declarations only.
    file(STRINGS ${folder}/httplib.h definitions REGEX "^inline Server::Server")
    string(REGEX MATCH "[0-9.]+" version "${version}")
    if(definitions AND version VERSION_GREATER_EQUAL httplib_minimum)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

find_path(HTTPLIB_INCLUDE_DIR httplib.h)
httplib_is_usable(usable ${HTTPLIB_INCLUDE_DIR})
if(NOT usable)
  set(prefix ${PROJECT_BINARY_DIR}/httplib)
  find_program(CONDA_PROGRAM NAMES micromamba mamba conda)
  if(CONDA_PROGRAM)
    message(STATUS "Taking cpp-httplib from conda-forge")
    execute_process(COMMAND ${CONDA_PROGRAM} create --yes --quiet --no-deps --prefix ${prefix}
      --override-channels --channel conda-forge "cpp-httplib>=${httplib_minimum}" OUTPUT_QUIET)
  endif()
  httplib_is_usable(usable ${prefix}/include)
  if(NOT usable)
    message(STATUS "Downloading cpp-httplib ${httplib_pinned}")
    file(DOWNLOAD https://raw.githubusercontent.com/yhirose/cpp-httplib/v${httplib_pinned}/httplib.h
      ${prefix}/include/httplib.h EXPECTED_HASH SHA256=${httplib_pinned_sha256} TLS_VERIFY ON)
  endif()
  set(HTTPLIB_INCLUDE_DIR ${prefix}/include CACHE PATH "The folder that holds httplib.h" FORCE)
endif()
