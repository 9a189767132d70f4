# The tests take the header as a user's project does.
cmake_minimum_required(VERSION 3.21)
project(spanwake_tests LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(spanwake SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/..)
FetchContent_MakeAvailable(spanwake)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-g -O2 -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual
    -Wcast-align -Wundef -Wmissing-declarations
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    "$<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast;-Wzero-as-null-pointer-constant>")

enable_testing()
foreach(sanitizer address,undefined thread)
    string(REPLACE , - name ${sanitizer})
    add_executable(${name} test.c strict.c other.cpp)
    target_link_libraries(${name} spanwake::spanwake Threads::Threads)
    target_compile_options(${name} PRIVATE -fsanitize=${sanitizer} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${sanitizer})
    add_test(${name} ${name})
endforeach()

add_executable(benchmark benchmark.c)
target_link_libraries(benchmark spanwake::spanwake Threads::Threads)
