# A project outside ours, which knows only the installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(sparserec REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

# With wider vectors than the library's, Eigen aligns and allocates differently.
add_executable(eigen_host eigen_host.cpp)
target_compile_options(eigen_host PRIVATE -march=native)
target_link_libraries(eigen_host PRIVATE sparserec::sparserec Eigen3::Eigen)

file(READ ../../README.md readme)
string(REGEX MATCH "```cpp\n([^`]*)```" example "${readme}")
file(WRITE ${PROJECT_BINARY_DIR}/readme_example.cpp "${CMAKE_MATCH_1}")
add_executable(readme_example ${PROJECT_BINARY_DIR}/readme_example.cpp)
target_link_libraries(readme_example PRIVATE sparserec::sparserec)
