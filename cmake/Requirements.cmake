# Stops before anything is compiled if the compiler or a library is older than those we test with.
# It also finds those libraries, with no version in the search: each would refuse a later major one.

# sparserec_require_version(NAME FOUND OLDEST): FOUND is empty if the search failed.
function(sparserec_require_version name found oldest)
  if(found STREQUAL "")
    set(problem "none was found")
  elseif(found VERSION_LESS oldest AND SPARSEREC_CHECK_VERSIONS)
    set(problem "this is ${found} (-DSPARSEREC_CHECK_VERSIONS=OFF tries it all the same)")
  else()
    return()
  endif()
  message(FATAL_ERROR "sparserec needs ${name} ${oldest} or later, and ${problem}.\n"
    "Debian 12 has all that it needs, and Ubuntu 22.04 is too old. Or install a newer release, and "
    "configure an empty build folder with CXX naming the compiler, or CMAKE_PREFIX_PATH the "
    "library's prefix. See docs/installing.md.")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  sparserec_require_version(GCC ${CMAKE_CXX_COMPILER_VERSION} 12)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  sparserec_require_version(Clang ${CMAKE_CXX_COMPILER_VERSION} 19)
endif()

find_package(hwy QUIET)
sparserec_require_version(Highway "${hwy_VERSION}" 1.0.3)

find_package(fmt QUIET)
sparserec_require_version(fmt "${fmt_VERSION}" 9.1)

find_package(Eigen3 QUIET NO_MODULE)
sparserec_require_version(Eigen "${Eigen3_VERSION}" 3.4)

find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h)
set(spectra_version "")
if(SPECTRA_INCLUDE_DIR)
  file(STRINGS ${SPECTRA_INCLUDE_DIR}/Spectra/Util/Version.h spectra_version
    REGEX "^#define SPECTRA_(MAJOR|MINOR|PATCH)_VERSION")
  list(TRANSFORM spectra_version REPLACE "[^0-9]" "")
  list(JOIN spectra_version . spectra_version)
endif()
sparserec_require_version(Spectra "${spectra_version}" 1.0.1)
