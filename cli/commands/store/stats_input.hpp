#pragma once

// The input options of the `stats` commands.

#include "spikestudy/results/row_filter.hpp"
#include "spikestudy/statistics/long_table.hpp"

namespace spikestudy::cli {

struct TableSource {
  std::string file;
  std::string query;
  std::string encoding;

  Fields fields() {
    return {{"file", file, "A CSV or TSV file with a header, or a store."},
            {"query", query, "For a store: the SQL that gives the table."},
            {"encoding", encoding, "For a file that is not in UTF-8: its encoding, such as windows-1252."}};
  }
  TextTable read_table() const;
};

struct LongTableOptions {
  TableSource source;
  std::string subject = "subject";
  std::string value = "value";
  Names where;
  Names average_over;
  Names covariates;
  TableCleaningOptions cleaning_options;

  Fields get_source_fields() {
    return source.fields() + Fields{{"subject", subject, "The column that identifies the subjects."},
                                    {"value", value, "The column of numbers to analyse."}};
  }
  Fields get_selection_fields() {
    return Fields{{"covariates", covariates, "Numeric columns with one value per subject, such as age, to adjust for."},
                  make_where_field(where),
                  {"average_over", average_over, "Average each subject over the levels of these factors."}} +
           cleaning_options.fields();
  }
};

/// Reads the selected rows with the factors in `factor_lists` and passes them to `analyse`. Rethrows its InputError
/// with the file as the location, followed by hints that name the options which would resolve it.
void analyse_table_file(const LongTableOptions& options, const std::vector<Names>& factor_lists,
                        const std::function<void(const LongTable&, const TableCleaningOptions&)>& analyse);

struct PairedColumnsOptions {
  TableSource source;
  std::string x;
  std::string y;
  std::string subject;
  Names where;
  bool average = false;

  Fields fields() {
    return source.fields() +
           Fields{{"x", x, "The first column of numbers. Required."},
                  {"y", y, "The second column of numbers. Required."},
                  {"subject", subject,
                   "The column that identifies the subjects. The default is \"subject\", if there is one."},
                  make_where_field(where),
                  {"average", average, "Average the rows of each subject."}};
  }
};

struct PairedColumns {
  std::vector<double> x;
  std::vector<double> y;
  Names notes;
};

/// Returns one complete pair for each subject. Throws InputError if there are fewer than two.
PairedColumns read_paired_columns(const PairedColumnsOptions& options);

}  // namespace spikestudy::cli
