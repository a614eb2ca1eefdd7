find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is put together in this folder of the build, where the tests import it.
set(site ${PROJECT_BINARY_DIR}/site)
set(package ${site}/sparserec)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS sparserec/*.py sparserec/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NB_DOMAIN sparserec ${sources})
sparserec_compiler_options(_core)
sparserec_unity_build(_core binding ${sources})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/lib/src/io/arrow) # For the C ABI.
target_link_libraries(_core PRIVATE sparserec::workbench)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

set(stubs ${package}/_fitting.pyi ${package}/models.pyi)
add_custom_command(OUTPUT ${stubs}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}
  DEPENDS _core write_stubs.py sparserec/_declarations.py)
add_custom_target(sparserec_python ALL DEPENDS ${stubs})

if(SKBUILD)
  install(TARGETS _core DESTINATION sparserec)
  install(FILES ${stubs} DESTINATION sparserec)
  if(SPARSEREC_WHEEL_LICENSES) # Of the libraries that tools/wheel bundles.
    install(DIRECTORY ${SPARSEREC_WHEEL_LICENSES}/ DESTINATION sparserec/licenses)
    install(FILES ${nanobind_ROOT}/../../nanobind-${nanobind_VERSION}.dist-info/licenses/LICENSE
      DESTINATION sparserec/licenses RENAME nanobind.txt OPTIONAL)
  endif()
endif()

if(SPARSEREC_TESTS AND SPARSEREC_TOOL)
  set(environment SPARSEREC=$<TARGET_FILE:sparserec_tool> PYTHONPATH=${site} PYTHONDONTWRITEBYTECODE=1)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    string(REPLACE _test "" name ${name})
    add_test(NAME python/${name} COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${test})
    set_tests_properties(python/${name} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
endif()
