# The packages on the core's link line. Our build reads this file, and so does the installed
# package, since a program that links a static library links its dependencies too.
include(CMakeFindDependencyMacro)

find_dependency(OpenMP COMPONENTS CXX)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(xxHash)
find_dependency(LibArchive)
find_dependency(Iconv)
find_dependency(ZLIB)
find_dependency(Snowball)
find_dependency(utf8proc)
find_dependency(cctz)
find_dependency(simdjson)
if(SPARSEREC_CHOLMOD)
  find_dependency(CHOLMOD)
endif()
