include $(top_srcdir)/aminclude_static.am
check_PROGRAMS = main
TESTS = main
main_SOURCES = main.cpp shape.cpp
main_CXXFLAGS = $(CODE_COVERAGE_CXXFLAGS)
main_LDADD = $(CODE_COVERAGE_LIBS)
