include(${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake)
sparserec_import_library(cctz cctz::cctz cctz cctz/time_zone.h)
