find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(utf8proc REQUIRED)

# The catalogue is built in, so that an installed tool needs no path to it.
set(catalogue_file ${PROJECT_SOURCE_DIR}/datasets/catalogue.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogue_file})
file(READ ${catalogue_file} catalogue)
file(CONFIGURE OUTPUT embedded/catalogue.inc CONTENT "R\"json(@catalogue@)json\"\n" @ONLY)

# So are the experiments. They are installed too, as examples to copy.
file(GLOB experiment_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/datasets/experiments/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${experiment_files})
set(experiments "")
foreach(file IN LISTS experiment_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND experiments "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/experiments.inc CONTENT "@experiments@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sparserec_tool ${sources})
sparserec_compiler_options(sparserec_tool)
set_target_properties(sparserec_tool PROPERTIES OUTPUT_NAME sparserec)
target_include_directories(sparserec_tool PRIVATE .)
set_property(SOURCE datasets/catalogue.cpp experiments/experiment.cpp
  PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sparserec_tool PRIVATE
  sparserec
  Boost::program_options
  CURL::libcurl
  fmt::fmt
  LibArchive::LibArchive
  nlohmann_json::nlohmann_json
  OpenSSL::Crypto
  utf8proc::utf8proc
  ${CMAKE_DL_LIBS})

# The MPI component lies at the same path from the tool in a build as in an installation.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE job.cpp PROPERTY COMPILE_DEFINITIONS
  SPARSEREC_MPI_LIBRARY="${libraries}/libsparserec_mpi${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(SPARSEREC_MPI)
  add_dependencies(sparserec_tool sparserec_mpi)
endif()

if(SPARSEREC_INSTALL)
  include(InstallTool)
endif()
