# A project of its own, which uses the installed package.
cmake_minimum_required(VERSION 3.20)
project(annotate C)

find_package(pgokit REQUIRED)
add_executable(annotate annotate.c)
target_link_libraries(annotate PRIVATE pgokit::pgokit)
