# Builds the fuzzer from just the sources that it needs. tools/fuzz runs it.
here := $(dir $(lastword $(MAKEFILE_LIST)))
lib := $(here)../../lib
VPATH := $(here) $(lib)/src/base $(lib)/src/linalg $(lib)/src/data

CXX := clang++-19
CPPFLAGS := -I$(lib)/include -I$(lib)/src -MMD
CXXFLAGS := -std=c++20 -O1 -gline-tables-only -fopenmp \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

sources := reader_fuzzer decode ids memory parallel strings csr sparse_structure column_names \
  fields folder id_table input interpret layouts matrix_market metadata ratings ratings_builder \
  read records reindex row_columns rows sheet summary table_reader

reader_fuzzer: $(sources:=.o)
	$(CXX) $(CXXFLAGS) $^ -larchive -lfmt -lz -o $@

-include $(sources:=.d)
