include(Requirements)
include(InstructionSets)

# find_dependency is as strict as the search that it serves.
set(CMAKE_FIND_PACKAGE_NAME sparserec)
set(sparserec_FIND_REQUIRED ON)
include(LinkedPackages)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

# sparserec_add_library(TARGET DESCRIPTION SOURCES...): sparserec_lsi is also sparserec::lsi.
function(sparserec_add_library target description)
  string(REPLACE sparserec_ "" name ${target})
  add_library(${target} ${ARGN})
  add_library(sparserec::${name} ALIAS ${target})
  sparserec_compiler_options(${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    SPARSEREC_DESCRIPTION ${description}
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    # Before 1.0, each minor version may change the binary interface.
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    DEFINE_SYMBOL "")
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE src)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_link_options(${target} PRIVATE
    $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map>)
endfunction()

# sparserec_add_component(NAME FOLDER DESCRIPTION): a library that stands on the core.
function(sparserec_add_component name folder description)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  sparserec_add_library(sparserec_${name} ${description} ${sources})
  sparserec_unity_build(sparserec_${name} ${name} ${sources})
  target_link_libraries(sparserec_${name} PUBLIC sparserec)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
list(FILTER sources EXCLUDE REGEX "^src/(distributed/mpi|io/arrow/component|extras|workbench)/")
sparserec_add_library(sparserec ${PROJECT_DESCRIPTION} ${sources})
sparserec_precompile_headers(sparserec <sparserec/sparserec.hpp>)
# A unit for each folder of src, and one for the models. A kernel includes itself for every
# instruction set, so it is compiled alone.
list(FILTER sources EXCLUDE REGEX "^src/kernels/")
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^src/(recommend/models|[^/]*)/.*" "\\1" folder ${source})
  string(MAKE_C_IDENTIFIER ${folder} unit)
  sparserec_unity_build(sparserec ${unit} ${source})
endforeach()
if(BUILD_SHARED_LIBS) # The other libraries call its internals.
  set_target_properties(sparserec PROPERTIES CXX_VISIBILITY_PRESET default)
endif()
# Linking Eigen's target would make the users of a static library look for it.
get_target_property(eigen_include_dirs Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(sparserec SYSTEM PRIVATE
  ${BOOST_MATH_INCLUDE_DIR} ${eigen_include_dirs} ${SPECTRA_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR})

target_compile_definitions(sparserec PRIVATE
  SPARSEREC_VERSION="${PROJECT_VERSION}"
  SPARSEREC_CHOLMOD=$<BOOL:${SPARSEREC_CHOLMOD}>
  # The linker keeps one copy of an inline function. Under these names ours cannot be swapped for
  # those of a host that compiles Eigen with other flags.
  Eigen=sparserec_eigen
  Spectra=sparserec_spectra
  EIGEN_DONT_PARALLELIZE)
sparserec_choose_instruction_sets(sparserec)

target_link_libraries(sparserec PRIVATE
  OpenMP::OpenMP_CXX
  hwy::hwy
  cctz::cctz
  simdjson::simdjson
  xxHash::xxhash
  Iconv::Iconv
  LibArchive::LibArchive
  Snowball::stemmer
  utf8proc::utf8proc
  ZLIB::ZLIB
  ${CMAKE_DL_LIBS})
if(SPARSEREC_CHOLMOD)
  target_link_libraries(sparserec PRIVATE CHOLMOD::CHOLMOD)
endif()

# For the tests and the benchmark, which go behind the public headers.
get_target_property(linked_packages sparserec LINK_LIBRARIES)
add_library(sparserec_internals INTERFACE)
target_include_directories(sparserec_internals INTERFACE src)
target_link_libraries(sparserec_internals INTERFACE sparserec ${linked_packages})

if(SPARSEREC_LSI OR SPARSEREC_WORKBENCH)
  sparserec_add_component(lsi src/extras/lsi "Text search by latent semantic indexing")
endif()

if(SPARSEREC_IMAGE)
  find_package(PNG REQUIRED)
  find_package(JPEG REQUIRED)
  find_path(STB_INCLUDE_DIR stb/stb_easy_font.h REQUIRED)
  sparserec_add_component(image src/extras/image "Images at low rank")
  target_include_directories(sparserec_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
  target_link_libraries(sparserec_image PRIVATE JPEG::JPEG PNG::PNG ZLIB::ZLIB)
endif()

if(SPARSEREC_WORKBENCH)
  find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
  include(EmbedDatasets)
  sparserec_add_component(workbench src/workbench "Data sets, experiments and reports")
  sparserec_optimize_lightly(sparserec_workbench)
  target_include_directories(sparserec_workbench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(sparserec_workbench SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
  target_link_libraries(sparserec_workbench PUBLIC sparserec_lsi
    PRIVATE LibArchive::LibArchive utf8proc::utf8proc)
  target_compile_definitions(sparserec_workbench PRIVATE SPARSEREC_CURL=$<BOOL:${SPARSEREC_CURL}>)
  if(SPARSEREC_CURL)
    find_package(CURL REQUIRED)
    find_package(OpenSSL REQUIRED COMPONENTS Crypto)
    target_link_libraries(sparserec_workbench PRIVATE CURL::libcurl OpenSSL::Crypto)
  endif()
endif()

# The only target that links MPI. The tool loads it when a launcher has started several processes.
if(SPARSEREC_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(sparserec_mpi SHARED src/distributed/mpi/transport.cpp)
  sparserec_compiler_options(sparserec_mpi)
  set_target_properties(sparserec_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
  target_include_directories(sparserec_mpi PRIVATE include)
  target_link_libraries(sparserec_mpi PRIVATE MPI::MPI_CXX)
endif()

# sparserec_use_parquet(PROGRAM): the component is sought by name, from the code that loads it.
function(sparserec_use_parquet program)
  if(NOT TARGET sparserec_parquet)
    return()
  endif()
  add_dependencies(${program} sparserec_parquet)
  set_property(TARGET ${program} sparserec APPEND PROPERTY
    BUILD_RPATH ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
  set_property(TARGET sparserec APPEND PROPERTY INSTALL_RPATH $ORIGIN)
endfunction()

if(SPARSEREC_PARQUET)
  include(ParquetComponent)
endif()

if(SPARSEREC_INSTALL)
  include(InstallLibrary)
endif()
