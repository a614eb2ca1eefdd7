# Installs the tool, with the man page and the completion scripts that it prints.

# sparserec_install_printed(FILE DESTINATION ARGUMENTS...)
function(sparserec_install_printed file destination)
  add_custom_command(TARGET sparserec_tool POST_BUILD
    COMMAND sparserec_tool ${ARGN} > ${file}
    BYPRODUCTS ${file}
    VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

if(BUILD_SHARED_LIBS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET sparserec_tool APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
endif()
install(TARGETS sparserec_tool)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/datasets/experiments
  DESTINATION ${CMAKE_INSTALL_DATADIR}/sparserec)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(share ${CMAKE_INSTALL_DATADIR})
  sparserec_install_printed(sparserec.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  sparserec_install_printed(sparserec.bash ${share}/bash-completion/completions completion bash)
  sparserec_install_printed(sparserec.fish ${share}/fish/vendor_completions.d completion fish)
endif()
