find_package(fmt REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sparserec_tool ${sources})
sparserec_compiler_options(sparserec_tool)
sparserec_unity_build(sparserec_tool tool ${sources})
sparserec_optimize_lightly(sparserec_tool)
set_target_properties(sparserec_tool PROPERTIES OUTPUT_NAME sparserec)
target_include_directories(sparserec_tool PRIVATE .)
target_link_libraries(sparserec_tool PRIVATE
  sparserec::image sparserec::workbench Boost::program_options fmt::fmt ${CMAKE_DL_LIBS})

# The MPI component lies at the same path from the tool in a build as in an installation.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(sparserec_tool PRIVATE
  SPARSEREC_MPI_LIBRARY="${libraries}/libsparserec_mpi${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(SPARSEREC_MPI)
  add_dependencies(sparserec_tool sparserec_mpi)
endif()

sparserec_use_parquet(sparserec_tool)

if(SPARSEREC_INSTALL)
  include(InstallTool)
endif()
