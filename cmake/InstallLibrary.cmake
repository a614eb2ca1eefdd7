# Installs the libraries, their headers, and the files by which CMake and pkg-config find them. All
# their paths are relative, so the installed tree may be moved.
include(CMakePackageConfigHelpers)

# The -L and -l flags of the given imported targets.
function(sparserec_link_flags result)
  set(flags)
  foreach(target IN LISTS ARGN)
    if(target STREQUAL "OpenMP::OpenMP_CXX")
      set(files ${OpenMP_CXX_LIBRARIES})
    elseif(target STREQUAL "Iconv::Iconv")
      set(files ${Iconv_LIBRARIES}) # None where it is part of the C library.
    elseif(NOT TARGET ${target})
      set(files "") # libdl, which is part of the C library on the systems that we support.
    else()
      get_target_property(files ${target} LOCATION)
    endif()
    foreach(file IN LISTS files)
      cmake_path(GET file PARENT_PATH folder)
      if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${folder})
      endif()
      cmake_path(GET file STEM name)
      string(REGEX REPLACE "^lib(.*)" "-l\\1" flag ${name})
      list(APPEND flags ${flag})
    endforeach()
  endforeach()
  list(JOIN flags " " flags)
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# sparserec_install_library(TARGET): with its .pc file, such as sparserec-lsi.pc.
function(sparserec_install_library target)
  install(TARGETS ${target} EXPORT sparserec-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(description ${target} SPARSEREC_DESCRIPTION)
  get_target_property(packages ${target} LINK_LIBRARIES)
  set(ours ${packages})
  list(FILTER ours INCLUDE REGEX ^sparserec)
  list(FILTER packages EXCLUDE REGEX ^sparserec)
  string(REPLACE _ - name ${target})
  list(JOIN ours " " ours)
  string(REPLACE _ - requires "${ours}")
  # Only a static library passes its dependencies on to the programs that link it.
  set(dependency_flags "")
  if(NOT BUILD_SHARED_LIBS)
    sparserec_link_flags(dependency_flags ${packages})
  endif()
  file(RELATIVE_PATH pc_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sparserec.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sparserec)
get_target_property(library_type sparserec TYPE)

sparserec_install_library(sparserec)
set(components "")
foreach(component IN ITEMS lsi image workbench)
  if(TARGET sparserec_${component})
    list(APPEND components ${component})
    set_property(TARGET sparserec_${component} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    sparserec_install_library(sparserec_${component})
  endif()
endforeach()
if(SPARSEREC_MPI)
  install(TARGETS sparserec_mpi)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/sparserec RENAME copyright)

if(NOT BUILD_SHARED_LIBS)
  file(GLOB finders ${CMAKE_CURRENT_LIST_DIR}/Find*.cmake)
  install(FILES ${finders}
    ${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake ${CMAKE_CURRENT_LIST_DIR}/LinkedPackages.cmake
    DESTINATION ${package_dir})
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/sparserec-config.cmake.in sparserec-config.cmake @ONLY)
write_basic_package_version_file(sparserec-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT sparserec-targets NAMESPACE sparserec:: DESTINATION ${package_dir})
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/sparserec-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/sparserec-config-version.cmake
  DESTINATION ${package_dir})
