# An outside project. It uses the installed package, or with -DARGAND_SOURCE=DIR the source tree.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)
if(ARGAND_SOURCE)
  add_subdirectory(${ARGAND_SOURCE} argand)
else()
  find_package(argand 0.1 REQUIRED)
endif()
add_executable(outside outside.cpp)
target_link_libraries(outside PRIVATE argand::argand)

find_package(Threads REQUIRED)
add_executable(first_call ../library/first_call.cpp)
target_link_libraries(first_call PRIVATE argand::argand Threads::Threads)
