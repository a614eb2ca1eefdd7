// Calls into each of the libraries beside the core, so that it links only if they all do.

#include <sparserec/sparserec.hpp>
#include <sparserec/workbench/datasets.hpp>

int main() {
  const sparserec::Image dot{{.width = 1, .height = 1}, {7}};
  sparserec::write_image(dot, "dot.png");
  const bool all_work = sparserec::read_image("dot.png").samples == dot.samples &&
                        !sparserec::read_documents("readme_example.cpp").ids.empty() &&
                        !sparserec::workbench::is_cached(sparserec::workbench::catalogue()[0]);
  return all_work ? 0 : 1;
}
