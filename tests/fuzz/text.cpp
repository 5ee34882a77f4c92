#include "fuzzing.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/readers/text_table.hpp"

namespace spikestudy::fuzz {

std::vector<std::string> make_seed_inputs() {
  return {
      "time,Cz,Pz\n0,1.5,2\n0.01,-3e2,NaN\n",
      "\xEF\xBB\xBFTitle\r\n\r\nfile;subject;score\r\n\"a;\"\"b\";007;1,234\r\nc;Total;n/a",
      "onset\tduration\ttrial_type\ttrial\n1\t2\tFace\t1\n3\tn/a\tface \t2\n",
      "%OpenBCI Raw EEG Data\n%Sample Rate = 100 Hz\n254, 1,5, 2, 3, 4, 10:00:00.00\n1, 2,5, 2, 3, 4, 10:00:00.03\n",
      "time,epoch,Cz (mV),marker\n-0.01,0,1,\n0,0,2,BAD\n0,0,,blink\n-0.01,1,NaN,\n0,1,4,7\n",
      "0,1\n1,5\n2,3\n3,1\n4,2\n5,9\n6,1\n7,2\n"};
}

void test_input(std::string_view bytes) {
  const auto file = write_temporary_file("r.csv", bytes);
  run_all_readers(file, {.rate_hz = 100});
  run_all_readers(file, {.rate_hz = 100, .channel_names = {"Cz"}, .encoding = "windows-1252"});
  DiagnosticList().catch_errors("", [&] { read_events(file); });
  DiagnosticList().catch_errors("", [&] { TextTable(file, "", {"x", "y", "z"}); });
  DiagnosticList().catch_errors("", [&] {
    const TextTable table(file);
    for (std::size_t column = 0; column < table.get_column_names().size(); ++column) {
      for (std::size_t row = 0; table.is_numeric(column) && row < std::min<std::size_t>(table.get_row_count(), 4);
           ++row)
        table.get_optional_number(row, column);
      table.list_levels(column);
    }
  });
}

}  // namespace spikestudy::fuzz
