# The six steps that CMake projects commonly take, and their check of lcov's version.
cmake_minimum_required(VERSION 3.13)
project(shapes CXX)
add_executable(main main.cpp shape.cpp)
target_compile_options(main PRIVATE --coverage)
target_link_options(main PRIVATE --coverage)

find_program(LCOV lcov)
find_program(GENHTML genhtml)
execute_process(COMMAND ${LCOV} --version OUTPUT_VARIABLE version)
if(NOT version MATCHES "lcov: LCOV version [0-9]+\\.[0-9]+")
  message(FATAL_ERROR "no version in: ${version}")
endif()

set(lcov ${LCOV} --gcov-tool gcov)
add_custom_target(coverage
  COMMAND ${lcov} -directory . -b ${PROJECT_SOURCE_DIR} --zerocounters
  COMMAND ${lcov} -c -i -d . -b ${PROJECT_SOURCE_DIR} -o coverage.base
  COMMAND main
  COMMAND ${lcov} --directory . -b ${PROJECT_SOURCE_DIR} --capture --output-file coverage.capture
  COMMAND ${lcov} -a coverage.base -a coverage.capture --output-file coverage.total
  COMMAND ${lcov} --remove coverage.total /usr/* */main.cpp --output-file coverage.info
  COMMAND ${GENHTML} --demangle-cpp -o coverage coverage.info
  VERBATIM)
