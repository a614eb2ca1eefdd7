# The only target that links Apache's libparquet. The library loads it at the first Parquet file.
# SPARSEREC_PARQUET is a prefix with include/ and lib/, or the folder of the pyarrow package, whose
# libraries need no Python.

set(apache_libraries "")
foreach(name IN ITEMS parquet arrow)
  # Under the name that the loader asks for, such as libparquet.so.2100.
  file(GLOB found LIST_DIRECTORIES false ${SPARSEREC_PARQUET}/lib${name}.so.*
    ${SPARSEREC_PARQUET}/lib*/lib${name}.so.* ${SPARSEREC_PARQUET}/lib/*/lib${name}.so.*)
  list(FILTER found INCLUDE REGEX "\\.so\\.[0-9]+$")
  if(NOT found OR NOT EXISTS ${SPARSEREC_PARQUET}/include/${name})
    message(FATAL_ERROR "SPARSEREC_PARQUET is ${SPARSEREC_PARQUET}, which lacks lib${name} or its "
      "headers. See docs/installing.md, or give -DSPARSEREC_PARQUET= to build without Parquet.")
  endif()
  list(GET found -1 found)
  list(APPEND apache_libraries ${found})
endforeach()

add_library(sparserec_parquet MODULE src/io/arrow/component/parquet_stream.cpp)
sparserec_compiler_options(sparserec_parquet)
sparserec_optimize_lightly(sparserec_parquet)
set_target_properties(sparserec_parquet PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  CXX_VISIBILITY_PRESET hidden)
target_include_directories(sparserec_parquet PRIVATE include src)
target_include_directories(sparserec_parquet SYSTEM PRIVATE ${SPARSEREC_PARQUET}/include)
target_link_libraries(sparserec_parquet PRIVATE ${apache_libraries})

if(NOT SPARSEREC_INSTALL)
  return()
endif()
install(TARGETS sparserec_parquet LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
file(GLOB licences ${SPARSEREC_PARQUET}-*.dist-info/licenses/* ${SPARSEREC_PARQUET}-*.dist-info/*ICE*.txt)
if(licences) # A Python package is no place to link to, so its two libraries come along.
  set_property(TARGET sparserec_parquet PROPERTY INSTALL_RPATH $ORIGIN/sparserec)
  install(FILES ${apache_libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/sparserec)
  install(FILES ${licences} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/sparserec/apache-arrow)
else()
  set_property(TARGET sparserec_parquet PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endif()
