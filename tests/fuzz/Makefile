# Builds each fuzzer from just the sources that it needs. tools/fuzz runs it.
here := $(dir $(lastword $(MAKEFILE_LIST)))
lib := $(here)../../lib
VPATH := $(here) $(lib)/src/base $(lib)/src/linalg $(lib)/src/data

CXX := clang++-19
CPPFLAGS := -I$(lib)/include -I$(lib)/src -MMD
CXXFLAGS := -std=c++20 -O1 -gline-tables-only -fopenmp \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

sources := reader_fuzzer cluster decode ids memory parallel strings csr sparse_structure column_names \
  fields folder id_table input interpret layouts matrix_market metadata ratings ratings_builder \
  read records reindex row_columns rows share sheet summary table_reader

reader_fuzzer: $(sources:=.o)
	$(CXX) $(CXXFLAGS) $^ -larchive -lfmt -lz -o $@

# What opens and asks a model is built with sanitizers. The rest comes from the ordinary build.
serving := base/ids.cpp base/settings.cpp base/sparse_structure.cpp kernels/panels.cpp \
  kernels/vector.cpp core/*.cpp models/*.cpp scorers/*.cpp serving/*.cpp storage/*.cpp
objects := $(patsubst $(lib)/src/%.cpp,lib/%.o,$(wildcard $(addprefix $(lib)/src/,$(serving))))

lib/%.o: $(lib)/src/%.cpp
	mkdir -p $(@D)
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -D_GLIBCXX_ASSERTIONS -DHWY_COMPILE_ONLY_STATIC -c $< -o $@

model_fuzzer: model_fuzzer.o $(objects) ../lib/libsparserec.a
	$(CXX) $(CXXFLAGS) $^ -larchive -lcholmod -lfmt -lhwy -lstemmer -lutf8proc -lxxhash -lz -o $@

-include $(sources:=.d) model_fuzzer.d $(objects:.o=.d)
