find_package(Threads REQUIRED)

add_executable(sparserec_service service.cpp)
sparserec_compiler_options(sparserec_service)
target_link_libraries(sparserec_service PRIVATE sparserec::sparserec Threads::Threads)
