#include <gmock/gmock.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/hash.hpp"
#include "spikestudy/cube/cube.hpp"
#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

const Cube tiny_model{.neurons = {{1, 0, -2}},
                      .inhibitory_flags = {true},
                      .channels = {{0, 0.5, 0}},
                      .synapses = {{0, 0, -2}, {2, 0, 258}},
                      .cube_cap = 7,
                      .input_cap = 300};

TEST(CubeBlob, HasTheDocumentedLayout) {
  const std::string blob = serialize_cube(tiny_model);
  EXPECT_EQ(to_hex(std::vector<std::uint8_t>(blob.begin(), blob.end())),
            "4355424501000000010000000100000002000000070000002c01000000000001"  // Header
            "000000000000f03f000000000000000000000000000000c0"                  // Neuron
            "0000000000000000000000000000e03f0000000000000000"                  // Channel
            "0000000000000000feffffff020000000000000002010000"                  // Synapses
            "01");
}

TEST(CubeBlob, RoundTrips) {
  const Cube cube = test::build_scalp_cube(test::ten_twenty_channels);
  EXPECT_TRUE(deserialize_cube(serialize_cube(cube)) == cube);
}

TEST(CubeBlob, RejectsCorruptData) {
  const std::string blob = serialize_cube(tiny_model);
  for (std::size_t size = 0; size < blob.size(); ++size)
    EXPECT_THROW(deserialize_cube(blob.substr(0, size)), InputError);
  EXPECT_THROW(deserialize_cube(blob + '\0'), InputError);
  for (const std::size_t byte_offset : {0, 4, 11, 15, 19, 80, 84, 92, 103}) {
    std::string corrupt_blob = blob;
    corrupt_blob[byte_offset] = 0x7F;
    EXPECT_THROW(deserialize_cube(corrupt_blob), InputError) << byte_offset;
  }
}

}  // namespace
}  // namespace spikestudy
