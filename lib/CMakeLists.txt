# find_dependency is as strict as the search that it serves.
set(CMAKE_FIND_PACKAGE_NAME sparserec)
set(sparserec_FIND_REQUIRED ON)
include(LinkedPackages)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_easy_font.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/distributed/mpi/[^/]*$")
add_library(sparserec ${sources})
add_library(sparserec::sparserec ALIAS sparserec)
sparserec_compiler_options(sparserec)
set_target_properties(sparserec PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(sparserec PRIVATE -fno-semantic-interposition)

target_include_directories(sparserec
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
target_include_directories(sparserec SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_include_directories(sparserec SYSTEM PRIVATE
  ${EIGEN3_INCLUDE_DIR} ${SPECTRA_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR} ${STB_INCLUDE_DIR})

target_compile_definitions(sparserec PRIVATE
  SPARSEREC_VERSION="${PROJECT_VERSION}"
  SPARSEREC_CHOLMOD=$<BOOL:${SPARSEREC_CHOLMOD}>
  # The linker keeps one copy of an inline function. Under these names ours cannot be swapped for
  # those of a host that compiles Eigen with other flags.
  Eigen=sparserec_eigen
  Spectra=sparserec_spectra
  EIGEN_DONT_PARALLELIZE
  # x86 gets three builds of each kernel: AVX-512, AVX2 and plain. Arm gets NEON.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

target_link_libraries(sparserec PRIVATE
  OpenMP::OpenMP_CXX
  fmt::fmt
  hwy::hwy
  xxHash::xxhash
  LibArchive::LibArchive
  Snowball::stemmer
  utf8proc::utf8proc
  PNG::PNG
  JPEG::JPEG
  ZLIB::ZLIB)
if(SPARSEREC_CHOLMOD)
  target_link_libraries(sparserec PRIVATE CHOLMOD::CHOLMOD)
endif()

# Before 1.0, each minor version may change the binary interface.
set_target_properties(sparserec PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  DEFINE_SYMBOL "")
target_link_options(sparserec PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map>)

# Tests and the benchmark use what a shared library hides, so they link the objects themselves.
get_target_property(linked_packages sparserec LINK_LIBRARIES)
add_library(sparserec_internals INTERFACE)
add_dependencies(sparserec_internals sparserec)
target_compile_features(sparserec_internals INTERFACE cxx_std_20)
target_include_directories(sparserec_internals INTERFACE src include)
target_link_libraries(sparserec_internals INTERFACE
  $<TARGET_OBJECTS:sparserec> "$<LINK_ONLY:${linked_packages}>")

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

if(SPARSEREC_INSTALL)
  include(InstallLibrary)
endif()
