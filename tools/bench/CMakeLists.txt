find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(sparserec_bench driver.cpp)
sparserec_compiler_options(sparserec_bench)
sparserec_use_parquet(sparserec_bench)

add_executable(sparserec_scale scale.cpp)
sparserec_compiler_options(sparserec_scale)

# These two are built for this very processor: one measures its peak, and the other is a peer.
add_executable(sparserec_roofline roofline.cpp)
target_compile_options(sparserec_roofline PRIVATE -march=native -ffp-contract=fast)

add_executable(sparserec_stock_spectra stock_spectra.cpp)
target_include_directories(sparserec_stock_spectra SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
target_compile_options(sparserec_stock_spectra PRIVATE -march=native)
target_link_libraries(sparserec_stock_spectra PRIVATE Eigen3::Eigen)

add_custom_target(bench)
foreach(target sparserec_bench sparserec_roofline sparserec_scale sparserec_stock_spectra)
  target_link_libraries(${target} PRIVATE sparserec_internals)
  add_dependencies(bench ${target})
endforeach()
