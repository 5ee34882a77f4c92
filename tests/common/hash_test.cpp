#include "spikestudy/common/hash.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace spikestudy::test {

TEST(Hash, FileHashEqualsSha256) {
  const TemporaryDirectory directory;
  EXPECT_EQ(to_hex(hash_file(directory.create_file("abc", "abc"))),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Hash, DependsOnStringBoundaries) {
  EXPECT_EQ(Hasher().add("ab").add("c").finish(), Hasher().add("ab").add("c").finish());
  EXPECT_NE(Hasher().add("ab").add("c").finish(), Hasher().add("a").add("bc").finish());
}

}  // namespace spikestudy::test
