include(${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake)
sparserec_import_library(xxHash xxHash::xxhash xxhash xxhash.h)
