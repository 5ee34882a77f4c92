#include "commands/run/options.hpp"
#include "toy/toy.hpp"

int main(int argc, char** argv) { return spikestudy::cli::run_rank_main(spikestudy::test::load_toy_study, argc, argv); }
