# make [BUILD=folder] [CXXFLAGS=...] all | check | bench | clean
here := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
BUILD ?= build
CXXFLAGS ?= -O2 -g

library := $(patsubst $(here)%.cpp,$(BUILD)/%.o,$(sort $(wildcard $(here)src/*.cpp)))
headers := $(wildcard $(here)src/*.h)

all: $(BUILD)/scheduler_test $(BUILD)/scheduler_bench

check: $(BUILD)/scheduler_test
	$<

bench: $(BUILD)/scheduler_bench
	$< kernels
	$< pointers

clean:
	rm -rf $(addprefix $(BUILD)/,src tests bench scheduler_test scheduler_bench)

$(BUILD)/scheduler_test: $(BUILD)/tests/scheduler_test.o $(library)
	$(CXX) -pthread $(CXXFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/scheduler_bench: $(BUILD)/bench/scheduler_bench.o $(library)
	$(CXX) -pthread $(CXXFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/%.o: $(here)%.cpp $(headers)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra -I$(here)src $(CXXFLAGS) -c -o $@ $<

.PHONY: all check bench clean
