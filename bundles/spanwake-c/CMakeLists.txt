cmake_minimum_required(VERSION 3.21)
project(spanwake VERSION 0.1.0 LANGUAGES NONE)

add_library(spanwake INTERFACE)
add_library(spanwake::spanwake ALIAS spanwake)
target_include_directories(spanwake INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

if(PROJECT_IS_TOP_LEVEL)
    install(FILES include/spanwake.h DESTINATION include)
    install(TARGETS spanwake EXPORT spanwake-config)
    install(EXPORT spanwake-config NAMESPACE spanwake:: DESTINATION share/cmake/spanwake)
endif()
