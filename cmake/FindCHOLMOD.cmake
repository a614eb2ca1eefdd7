include(${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake)
sparserec_import_library(CHOLMOD CHOLMOD::CHOLMOD cholmod cholmod.h PATH_SUFFIXES suitesparse)
