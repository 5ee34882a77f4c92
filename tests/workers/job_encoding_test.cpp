// The parts of a job that enter its key and its checksum.

#include <gtest/gtest.h>

#include "spikestudy/common/note.hpp"
#include "spikestudy/workers/checksum.hpp"
#include "spikestudy/workers/documents.hpp"

namespace spikestudy {
namespace {

Hash compute_note_checksum(const Note& note) {
  const Result result{.value = serialize_json(NoteList{{{note.code, note.values}}}),
                      .tables = {{"notes", {"note"}, {{note.text}}}}};
  return compute_checksum(result);
}

Hash compute_withheld_checksum(const Cell& reason) {
  const Result result{.value = "{}", .tables = {{"anova", {"effect", "withheld"}, {{std::string("time"), reason}}}}};
  return compute_checksum(result);
}

TEST(Checksum, CoversTheCodeAndValuesOfANoteButNotItsText) {
  const auto expected = compute_note_checksum(make_note("flat", "{} is flat.", "Cz"));
  EXPECT_EQ(compute_note_checksum(make_note("flat", "Channel {} has no variance.", "Cz")), expected);
  EXPECT_NE(compute_note_checksum(make_note("flat", "{} is flat.", "Pz")), expected);
  EXPECT_NE(compute_note_checksum(make_note("bad", "{} is flat.", "Cz")), expected);
}

TEST(Checksum, CoversWhetherATestIsWithheldButNotTheReason) {
  EXPECT_EQ(compute_withheld_checksum(std::string("one reason")), compute_withheld_checksum(std::string("another")));
  EXPECT_NE(compute_withheld_checksum(std::string("one reason")), compute_withheld_checksum(Cell()));
}

struct NoteDocuments {
  TypedDocument<NoteList> summary;
  std::vector<TypedDocument<Note>> notes;

  auto tie_members() { return std::tie(summary, notes); }
};

TEST(TypedDocuments, RoundTripInTheOrderOfTheirMembers) {
  const Note first_note{"first"};
  const Note second_note{"second"};
  const auto documents = flatten_documents(
      NoteDocuments{TypedDocument(NoteList{}), {TypedDocument(first_note), TypedDocument(second_note)}});
  ASSERT_EQ(documents.size(), 3);
  EXPECT_EQ(documents[1]->text, serialize_json(first_note));

  const auto restored = read_documents<NoteDocuments>(documents);
  ASSERT_EQ(restored.notes.size(), 2);
  EXPECT_EQ(restored.notes[1].parse_text(), second_note);
  EXPECT_THROW(read_documents<TypedDocument<NoteList>>(documents), std::runtime_error);
}

}  // namespace
}  // namespace spikestudy
