# The core library and its unit tests, which need no server. The extension itself is built by the Makefile.
cmake_minimum_required(VERSION 3.22)
project(epicenter_core LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-restrict)

set(CORE_LIB "" CACHE FILEPATH "The core as the Makefile built it, to save compiling it again")

find_package(GTest REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)

if(CORE_LIB)
  add_library(epicenter_core STATIC IMPORTED)
  set_target_properties(epicenter_core PROPERTIES IMPORTED_LOCATION "${CORE_LIB}")
else()
  file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.cpp)
  add_library(epicenter_core STATIC ${core_sources})
  target_include_directories(epicenter_core PRIVATE src)
endif()
target_include_directories(epicenter_core INTERFACE src)
target_link_libraries(epicenter_core INTERFACE ICU::uc ICU::i18n)

enable_testing()
file(GLOB test_sources CONFIGURE_DEPENDS test/unit/*_test.cpp)
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE epicenter_core GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
