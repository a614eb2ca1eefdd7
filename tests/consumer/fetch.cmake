# Fetches sparserec from URL at COMMIT, and checks that it leaves this project's settings alone.
set(settings
  BUILD_SHARED_LIBS CMAKE_BUILD_TYPE CMAKE_CXX_EXTENSIONS CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD
  CMAKE_CXX_VISIBILITY_PRESET CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_INSTALL_PREFIX CMAKE_MODULE_PATH
  CMAKE_RUNTIME_OUTPUT_DIRECTORY CPACK_GENERATOR)
foreach(name IN LISTS settings)
  set(before_${name} "${${name}}")
endforeach()

include(FetchContent)
FetchContent_Declare(sparserec GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(sparserec)

foreach(name IN LISTS settings)
  if(NOT "${${name}}" STREQUAL "${before_${name}}")
    message(FATAL_ERROR "sparserec changed ${name} from '${before_${name}}' to '${${name}}'")
  endif()
endforeach()
