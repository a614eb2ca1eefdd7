# The packages on the library's link line. Our build reads this file, and so does the installed
# package, since a program that links a static library links its dependencies too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(xxHash REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
if(SPARSEREC_CHOLMOD)
  find_package(CHOLMOD REQUIRED)
endif()
