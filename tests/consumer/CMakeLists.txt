# A project outside ours. It finds the installed package or, given a URL, fetches the sources.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(DEFINED URL)
  include(fetch.cmake)
else()
  find_package(sparserec 0.1 REQUIRED)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)

# With wider vectors than the library's, Eigen aligns and allocates differently.
add_executable(eigen_host eigen_host.cpp)
target_compile_options(eigen_host PRIVATE -march=native)
target_link_libraries(eigen_host PRIVATE sparserec::sparserec Eigen3::Eigen)

if(sparserec_image_FOUND AND sparserec_workbench_FOUND)
  add_executable(components EXCLUDE_FROM_ALL components.cpp)
  target_link_libraries(components PRIVATE sparserec::image sparserec::lsi sparserec::workbench)
endif()
