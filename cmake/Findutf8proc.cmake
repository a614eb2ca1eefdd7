include(${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake)
sparserec_import_library(utf8proc utf8proc::utf8proc utf8proc utf8proc.h)
