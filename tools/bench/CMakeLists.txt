find_package(fmt REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_executable(sparserec_bench driver.cpp)
target_include_directories(sparserec_bench PRIVATE ../../lib/src)

# The peer is built as its users would build it for speed.
add_executable(sparserec_stock_spectra stock_spectra.cpp)
target_include_directories(sparserec_stock_spectra SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
target_compile_options(sparserec_stock_spectra PRIVATE -march=native)
target_link_libraries(sparserec_stock_spectra PRIVATE Eigen3::Eigen)

foreach(target sparserec_bench sparserec_stock_spectra)
  target_link_libraries(${target} PRIVATE sparserec fmt::fmt)
endforeach()
sparserec_compiler_options(sparserec_bench)
