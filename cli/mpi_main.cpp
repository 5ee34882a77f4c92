#include "commands/run/options.hpp"
#include "spikestudy/studies/study.hpp"

int main(int argc, char** argv) { return spikestudy::cli::run_rank_main(spikestudy::load_study, argc, argv); }
