include(LinkedPackages)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_easy_font.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(sparserec STATIC ${sources})
add_library(sparserec::sparserec ALIAS sparserec)
sparserec_compiler_options(sparserec)
set_target_properties(sparserec PROPERTIES POSITION_INDEPENDENT_CODE ON)

target_include_directories(sparserec
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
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

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sparserec)
configure_file(../cmake/sparserec-config.cmake.in sparserec-config.cmake @ONLY)
write_basic_package_version_file(sparserec-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS sparserec EXPORT sparserec-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT sparserec-targets NAMESPACE sparserec:: DESTINATION ${package_dir})
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/sparserec-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/sparserec-config-version.cmake
  ../cmake/FindCHOLMOD.cmake
  ../cmake/FindSnowball.cmake
  ../cmake/Findutf8proc.cmake
  ../cmake/FindxxHash.cmake
  ../cmake/LinkedPackages.cmake
  DESTINATION ${package_dir})
