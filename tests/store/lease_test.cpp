#include "spikestudy/store/lease.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "store_fixture.hpp"

namespace spikestudy::test {

TEST_F(StoreTest, RejectsSecondWriterAndReportsOwner) {
  const auto owner = "process " + std::to_string(getpid()) + " on " + get_host_name();
  auto writer = open_writer();
  std::filesystem::create_symlink(store_path, directory / "link.sqlite");
  EXPECT_THAT([&] { open_writer(); }, throws_input_error(owner));
  EXPECT_THAT([&] { Lease(directory / "link.sqlite", 1); }, throws_input_error(owner));
  EXPECT_EQ(StoreReader(store_path).read_status().lease_owner, owner);
  writer.reset();
  EXPECT_EQ(StoreReader(store_path).read_status().lease_owner, std::nullopt);
}

TEST_F(StoreTest, ReplacesDeadLocalOwnerImmediately) {
  const pid_t child_pid = fork();
  if (child_pid == 0) {
    const Lease lease(store_path, 1);
    _exit(0);
  }
  waitpid(child_pid, nullptr, 0);
  ASSERT_TRUE(std::filesystem::exists(store_path.string() + "-lease"));
  EXPECT_EQ(Lease::find_owner(store_path), std::nullopt);
  const double long_timeout_s = 1e6;
  EXPECT_NO_THROW(Lease(store_path, long_timeout_s).check_held());
}

TEST_F(StoreTest, ReplacesRemoteOwnerAfterTimeout) {
  write_file(store_path.string() + "-lease", "1-2-3 node7 4711 node7/boot/ns 99 1000\n");
  EXPECT_NO_THROW(Lease(store_path, 0.1).check_held());
}

TEST_F(StoreTest, CommitFailsAfterLeaseIsLost) {
  auto old_writer = open_writer();
  old_writer->add_job(make_job_record("1"));
  std::filesystem::remove(store_path.string() + "-lease");
  const auto new_writer = open_writer();
  EXPECT_THROW(old_writer->commit(make_progress(false, false)), StoreError);
  old_writer.reset();
  EXPECT_TRUE(new_writer->commit(make_progress(false, false)));
  EXPECT_EQ(run_query("SELECT count(*) FROM jobs"), (Rows{{0}}));
}

}  // namespace spikestudy::test
