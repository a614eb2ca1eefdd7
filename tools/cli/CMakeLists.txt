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
  utf8proc::utf8proc)

if(SPARSEREC_INSTALL)
  include(InstallTool)
endif()
