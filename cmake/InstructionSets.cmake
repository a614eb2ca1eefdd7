include(CheckCXXSymbolExists)

# sparserec_choose_instruction_sets(TARGET): x86 gets three builds of each kernel: AVX-512, AVX2 and
# scalar. Arm gets NEON. Highway's releases keep adding targets, so all others are turned off.
function(sparserec_choose_instruction_sets target)
  set(allowed HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_SCALAR)
  # Later releases take NEON to include AES, which some processors lack.
  set(CMAKE_REQUIRED_LIBRARIES hwy::hwy)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(HWY_NEON_WITHOUT_AES hwy/detect_targets.h SPARSEREC_NEON_WITHOUT_AES)
  if(SPARSEREC_NEON_WITHOUT_AES)
    string(APPEND allowed |HWY_NEON_WITHOUT_AES)
  endif()
  target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=(~(${allowed}))"
    HWY_BROKEN_EMU128=1) # Or some compilers would get EMU128 in place of SCALAR.
endfunction()
