find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sparserec_tool ${sources})
sparserec_compiler_options(sparserec_tool)
set_target_properties(sparserec_tool PROPERTIES OUTPUT_NAME sparserec)
target_include_directories(sparserec_tool PRIVATE .)
target_link_libraries(sparserec_tool PRIVATE
  sparserec
  Boost::program_options
  fmt::fmt
  nlohmann_json::nlohmann_json
  PkgConfig::utf8proc)
install(TARGETS sparserec_tool)
