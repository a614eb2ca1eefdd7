# Builds the fuzzers. tools/fuzz runs it.
here := $(dir $(lastword $(MAKEFILE_LIST)))
lib := $(here)../../lib
VPATH := $(here)

CXX := clang++-19
CPPFLAGS := -I$(lib)/include -I$(lib)/src -MMD -D_GLIBCXX_ASSERTIONS -DHWY_COMPILE_ONLY_STATIC
CXXFLAGS := -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined \
  -fno-sanitize-recover=all

# What reads a file, opens a model or asks it is built with sanitizers. The rest comes from the
# ordinary build.
checked := api/*.cpp base/settings.cpp base/sparse_structure.cpp base/strings.cpp data/*.cpp \
  io/*.cpp io/*/*.cpp kernels/panels.cpp kernels/vector.cpp recommend/*.cpp \
  recommend/models/*.cpp recommend/scorers/*.cpp
objects := $(patsubst $(lib)/src/%.cpp,lib/%.o,$(wildcard $(addprefix $(lib)/src/,$(checked))))

lib/%.o: $(lib)/src/%.cpp
	mkdir -p $(@D)
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

reader_fuzzer model_fuzzer: %: %.o $(objects) ../lib/libsparserec.a
	$(CXX) $(CXXFLAGS) $^ -Wl,--allow-multiple-definition -larchive -lcholmod -lfmt -lgomp -lhwy \
	  -lstemmer -lutf8proc -lxxhash -lz -o $@

-include reader_fuzzer.d model_fuzzer.d $(objects:.o=.d)
