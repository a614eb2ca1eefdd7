#include "command.hpp"

namespace sparserec::cli {

// Each is defined in its file under commands/.
Command evaluate_command();
Command train_command();
Command predict_command();
Command recommend_command();
Command similar_command();
Command export_command();
Command tune_command();
Command reproduce_command();
Command inspect_command();
Command split_command();
Command svd_command();
Command lsi_index_command();
Command lsi_search_command();
Command lsi_concepts_command();
Command lsi_evaluate_command();
Command image_compress_command();
Command image_restore_command();
Command image_compare_command();
Command datasets_list_command();
Command datasets_fetch_command();
Command datasets_generate_command();
Command models_command();
Command completion_command();
Command manual_command();

std::vector<Command> all_commands() {
  // clang-format off
  return {
      evaluate_command(),
      train_command(),
      predict_command(),
      recommend_command(),
      similar_command(),
      export_command(),
      tune_command(),
      reproduce_command(),
      inspect_command(),
      split_command(),
      svd_command(),
      lsi_index_command(),
      lsi_search_command(),
      lsi_concepts_command(),
      lsi_evaluate_command(),
      image_compress_command(),
      image_restore_command(),
      image_compare_command(),
      datasets_list_command(),
      datasets_fetch_command(),
      datasets_generate_command(),
      models_command(),
      completion_command(),
      manual_command(),
  };
  // clang-format on
}

}  // namespace sparserec::cli
