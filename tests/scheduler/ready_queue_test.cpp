#include "spikestudy/scheduler/ready_queue.hpp"

#include <gmock/gmock.h>

namespace spikestudy::test {

using ::testing::ElementsAre;

TEST(ReadyQueue, ReturnsLongJobsFirstAndUnbatched) {
  ReadyQueue queue(1);
  queue.push(0, {.cost_s = 1}, 1);
  queue.push(1, {.cost_s = 100}, 100);
  queue.push(2, {.cost_s = 10}, 10);
  for (const JobId id : {1, 2, 0}) EXPECT_THAT(queue.take_batch(0, 100), ElementsAre(id));
  EXPECT_TRUE(queue.empty());
}

TEST(ReadyQueue, PrioritizesByCriticalPath) {
  ReadyQueue queue(1);
  queue.push(0, {.cost_s = 10}, 10);
  queue.push(1, {.cost_s = 1}, 100);
  EXPECT_THAT(queue.take_batch(0, 100), ElementsAre(1));
}

TEST(ReadyQueue, KeepsWorkerAffinityUntilExhausted) {
  ReadyQueue queue(2);
  for (JobId id = 0; id < 6; ++id) queue.push(id, {.cost_s = 1, .affinity = 1 + id % 2}, 1);
  EXPECT_THAT(queue.take_batch(0, 1), ElementsAre(0));
  EXPECT_THAT(queue.take_batch(1, 1), ElementsAre(1));
  EXPECT_THAT(queue.take_batch(1, 1), ElementsAre(3));
  EXPECT_THAT(queue.take_batch(0, 1), ElementsAre(2));
  EXPECT_THAT(queue.take_batch(1, 1), ElementsAre(5));
  EXPECT_THAT(queue.take_batch(1, 1), ElementsAre(4));
}

TEST(ReadyQueue, LimitsBatchSizeByMaxCountJobsPerWorkerAndDuration) {
  ReadyQueue queue(4);
  for (JobId id = 0; id < 106; ++id) queue.push(id, {.cost_s = 1.0 / 64}, 1.0 / 64);
  EXPECT_EQ(queue.take_batch(0, 10).size(), 10);
  EXPECT_EQ(queue.take_batch(1, 100).size(), 13);
  for (JobId id = 106; id < 1000; ++id) queue.push(id, {.cost_s = 1.0 / 64}, 1.0 / 64);
  EXPECT_EQ(queue.take_batch(2, 100).size(), 64 * batch_target_s);
}

}  // namespace spikestudy::test
