#include "cli/commands.h"

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  return surereel::cli::run_program(surereel::cli::surereel_program(), words);
}
