find_package(doctest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

# Unit tests mirror lib/src, and CTest runs each file on its own.
set(SPARSEREC_UNIT_TESTS */*_test.cpp CACHE STRING "Which unit tests to build")
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${SPARSEREC_UNIT_TESTS})
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(sparserec_tests ${unit_tests} ${support})
sparserec_compiler_options(sparserec_tests)
sparserec_precompile_headers(sparserec_tests <doctest/doctest.h>)
set_property(SOURCE support/main.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON) # It configures doctest.
target_compile_options(sparserec_tests PRIVATE -O0) # They compile for longer than they run.
target_compile_definitions(sparserec_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  SPARSEREC_CHOLMOD=$<BOOL:${SPARSEREC_CHOLMOD}>)
target_include_directories(sparserec_tests PRIVATE .)
target_link_libraries(sparserec_tests PRIVATE
  sparserec::image sparserec::workbench sparserec_internals doctest::doctest Eigen3::Eigen)

# These link only with Clang, as tools/fuzz configures it.
foreach(fuzzer IN ITEMS model_fuzzer reader_fuzzer)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL fuzz/${fuzzer}.cpp)
  sparserec_compiler_options(${fuzzer})
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE sparserec_internals)
endforeach()

foreach(file IN LISTS unit_tests)
  string(REPLACE "_test.cpp" "" name ${file})
  add_test(NAME ${name} COMMAND sparserec_tests --source-file=*tests/${file})
  set_tests_properties(${name} PROPERTIES
    LABELS unit
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

# These use the tool as its users do. Those in real_data/ need the sets in SPARSEREC_DATA.
if(SPARSEREC_TOOL)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(test_environment
    SPARSEREC=$<TARGET_FILE:sparserec_tool>
    SPARSEREC_BUILD=${PROJECT_BINARY_DIR}
    CXX=${CMAKE_CXX_COMPILER}
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support
    PYTHONDONTWRITEBYTECODE=1)
  file(GLOB tool_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.py)
  foreach(file IN LISTS tool_tests)
    string(REPLACE "_test.py" "" name ${file})
    add_test(NAME ${name} COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
  endforeach()
endif()
