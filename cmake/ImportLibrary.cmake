# sparserec_import_library(PACKAGE TARGET LIBRARY HEADER [PATH_SUFFIXES ...]): the find module of a
# package that brings no CMake files on Debian.
include(FindPackageHandleStandardArgs)

macro(sparserec_import_library package target library)
  find_path(${package}_INCLUDE_DIR ${ARGN})
  find_library(${package}_LIBRARY ${library})
  find_package_handle_standard_args(${package}
    REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR)
  if(${package}_FOUND AND NOT TARGET ${target})
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION ${${package}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${package}_INCLUDE_DIR})
  endif()
endmacro()
