# The flags of every target of ours. None of them reaches a program that links the library.
function(sparserec_compiler_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without contraction, a sum rounds as it is written, whichever function it is inlined into.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    -ffp-contract=off -fno-math-errno
    $<$<BOOL:${SPARSEREC_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # It misfires on std::string's +.
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Up to fmt 11.0, this turns off the pragmas that QuickBuild.cmake has to work around.
    target_compile_options(${target} PRIVATE "-DFMT_GCC_PRAGMA(text)=")
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # It reports libstdc++ 12's own use of get_temporary_buffer in std::stable_sort.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  if(SPARSEREC_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${SPARSEREC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${SPARSEREC_SANITIZE})
  endif()
endfunction()
