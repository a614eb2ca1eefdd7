include(${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake)
sparserec_import_library(Snowball Snowball::stemmer stemmer libstemmer.h)
