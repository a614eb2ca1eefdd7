# What `cpack` makes: a tarball and a Debian package, each of the tool and the library.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VENDOR "The sparserec authors")
set(CPACK_PACKAGE_CONTACT "The sparserec authors")
set(CPACK_PACKAGE_DESCRIPTION
  "A C++20 library and a command-line tool that train, evaluate and serve recommenders.")
set(CPACK_PACKAGE_FILE_NAME
  sparserec-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES [[/\.git/]] ${PROJECT_BINARY_DIR}/)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)

# A program that links the static libraries links their dependencies too.
if(NOT BUILD_SHARED_LIBS)
  set(development_packages
    libarchive-dev
    libcctz-dev
    "libcurl4-openssl-dev | libcurl-dev"
    libfmt-dev
    libhwy-dev
    libjpeg-dev
    libpng-dev
    libsimdjson-dev
    libssl-dev
    libstemmer-dev
    libutf8proc-dev
    libxxhash-dev
    zlib1g-dev)
  if(SPARSEREC_CHOLMOD)
    list(APPEND development_packages libsuitesparse-dev)
  endif()
  list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()

include(CPack)
