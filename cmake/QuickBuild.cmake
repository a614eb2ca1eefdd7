# Much of a plain build goes on reading the same headers, and compiling the same templates, again for
# each file. The first two functions save that, unless SPARSEREC_QUICK_BUILD is off.

# sparserec_unity_build(TARGET UNIT SOURCES...): compiles these as one unit, so their file-local
# names must differ. A source that is in no unit is compiled alone.
function(sparserec_unity_build target unit)
  if(NOT SPARSEREC_QUICK_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_property(SOURCE ${ARGN} PROPERTY UNITY_GROUP ${unit})
  target_compile_options(${target} PRIVATE
    # These would speak of names in other files, and take each file for a header.
    -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
    # GCC would spend a tenth of its time on collecting garbage. This lets it take 512 MB first.
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
endfunction()

# sparserec_precompile_headers(TARGET HEADERS...): with those that nearly every file includes. It
# pays for a target of more than a few units.
function(sparserec_precompile_headers target)
  if(NOT SPARSEREC_QUICK_BUILD)
    return()
  endif()
  # Precompiled without optimisation, fmt's pragmas break the intrinsics that are included after it.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|i.86")
    target_precompile_headers(${target} PRIVATE <immintrin.h>)
  endif()
  target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <filesystem> <functional> <map>
    <memory> <numeric> <optional> <span> <string> <variant> <vector> <base/fail.hpp> ${ARGN})
endfunction()

# For code that only parses, looks up and prints.
function(sparserec_optimize_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
endfunction()
