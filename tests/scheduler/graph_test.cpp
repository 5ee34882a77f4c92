#include "spikestudy/scheduler/graph.hpp"

#include <gmock/gmock.h>

namespace spikestudy::test {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Job make_named_job(const std::string& name, std::vector<Hash> inputs = {}) {
  return {.kind = "test", .parameters = name, .inputs = std::move(inputs), .cost_s = 1};
}

Hash compute_job_key(Job job) { return Plan().add_job(std::move(job)); }

Continuation make_continuation(const std::string& name, std::vector<Hash> dependencies) {
  const auto expand = [name](std::span<const std::string> /*values*/) {
    Plan plan{.status_message = name};
    plan.add_job(make_named_job(name));
    return plan;
  };
  return {std::move(dependencies), expand, 5, 50};
}

class JobGraphTest : public ::testing::Test {
 protected:
  void build_graph() {
    graph.emplace(std::vector<Workload::Analysis>{{"a", "t", plan_a}, {"b", "t", plan_b}}, stored_jobs);
  }

  std::vector<std::string> get_job_names(const std::vector<JobId>& ids) const {
    std::vector<std::string> result(ids.size());
    std::ranges::transform(ids, result.begin(), [&](JobId id) { return graph->get_job(id).parameters; });
    return result;
  }

  std::vector<std::string> take_ready_job_names() {
    failures = graph->expand_continuations([](auto ids) {
      std::vector<std::string> values;
      for (const auto id : ids) values.push_back(std::to_string(id));
      return values;
    });
    return get_job_names(graph->take_ready_jobs());
  }

  void finish_job(const Hash& key, std::int64_t stored_id = 1) {
    graph->mark_done(graph->find_job(key), {stored_id, 1});
  }
  JobCounts get_job_counts() const { return graph->get_progress().job_counts; }

  Plan plan_a;
  Plan plan_b;
  JobIndex stored_jobs;
  std::optional<JobGraph> graph;
  std::vector<Failure> failures;
};

TEST(JobKey, DependsOnlyOnFieldsThatDetermineResult) {
  const Job job{"kind", 1, "{}", {make_document("1")}, {Hash{1}, Hash{2}}};
  const auto changes_key = [&](const std::function<void(Job&)>& modify) {
    auto modified_job = job;
    modify(modified_job);
    return compute_job_key(modified_job) != compute_job_key(job);
  };
  EXPECT_TRUE(changes_key([](Job& j) { j.kind = "other"; }));
  EXPECT_TRUE(changes_key([](Job& j) { j.version = 2; }));
  EXPECT_TRUE(changes_key([](Job& j) { j.parameters = "[]"; }));
  EXPECT_TRUE(changes_key([](Job& j) { j.documents = {make_document("2")}; }));
  EXPECT_TRUE(changes_key([](Job& j) { std::swap(j.inputs[0], j.inputs[1]); }));
  EXPECT_TRUE(changes_key([](Job& j) {
    j.inputs.insert(j.inputs.begin(), j.documents[0]->key);
    j.documents.clear();
  }));
  EXPECT_FALSE(changes_key([](Job& j) { j.label = "label", j.cost_s = 9, j.affinity = 9; }));
}

TEST_F(JobGraphTest, ComputesCriticalPath) {
  const auto first = plan_a.add_job(make_named_job("first"));
  const auto second = plan_a.add_job(make_named_job("second", {first}));
  plan_a.add_job(make_named_job("beside", {first}));
  const auto third = plan_a.add_job(make_named_job("third", {second}));
  build_graph();
  EXPECT_EQ(graph->get_critical_path_s(graph->find_job(first)), 3);
  EXPECT_EQ(graph->get_critical_path_s(graph->find_job(third)), 1);
}

TEST_F(JobGraphTest, MarksJobReadyWhenLastInputFinishes) {
  const auto x = plan_a.add_job(make_named_job("x"));
  const auto y = plan_a.add_job(make_named_job("y"));
  plan_a.add_job(make_named_job("z", {x, y, x}));
  build_graph();
  EXPECT_THAT(take_ready_job_names(), ElementsAre("x", "y"));
  finish_job(x);
  EXPECT_THAT(take_ready_job_names(), IsEmpty());
  finish_job(y);
  EXPECT_THAT(take_ready_job_names(), ElementsAre("z"));
}

TEST_F(JobGraphTest, RunsDuplicateKeyOnce) {
  const auto x = plan_a.add_job(make_named_job("x"));
  plan_a.add_job(make_named_job("x"));
  plan_b.add_job(make_named_job("x"));
  build_graph();
  EXPECT_THAT(take_ready_job_names(), ElementsAre("x"));
  finish_job(x);
  EXPECT_EQ(get_job_counts(), (JobCounts{1, 1}));
  EXPECT_EQ(graph->get_progress().analyses[0].job_counts, (JobCounts{1, 1}));
  EXPECT_THAT(graph->take_completed_analyses(), ::testing::UnorderedElementsAre(0, 1));
  EXPECT_THAT(get_job_names(graph->list_analysis_jobs(0)), ElementsAre("x"));
}

TEST_F(JobGraphTest, TreatsStoredJobsAsDone) {
  const auto x = plan_a.add_job(make_named_job("x"));
  plan_a.add_job(make_named_job("y", {x}));
  stored_jobs = JobIndex({{x, {7, 99}}});
  build_graph();
  EXPECT_THAT(take_ready_job_names(), ElementsAre("y"));
  EXPECT_EQ(get_job_counts(), (JobCounts{2, 1}));
  EXPECT_EQ(graph->get_progress().digest, 99);
  EXPECT_THAT(graph->get_stored_ids(std::vector<Hash>{x}), ElementsAre(7));
}

TEST_F(JobGraphTest, CountsContinuationByEstimateUntilExpanded) {
  const auto x = plan_a.add_job(make_named_job("x"));
  const auto y = plan_a.add_job(make_named_job("y"));
  const auto join_values = [](std::span<const std::string> values) {
    Plan plan;
    plan.add_job(make_named_job(values[0] + "," + values[1]));
    return plan;
  };
  plan_a.continuations.push_back({{y, x}, join_values, 5, 50});
  build_graph();
  EXPECT_THAT(take_ready_job_names(), ElementsAre("x", "y"));
  EXPECT_EQ(get_job_counts().total, 7);
  EXPECT_EQ(graph->get_remaining_cost_s(), 52);
  finish_job(x, 10);
  finish_job(y, 20);
  EXPECT_FALSE(graph->get_progress().analyses[0].is_complete);
  EXPECT_THAT(take_ready_job_names(), ElementsAre("20,10"));
  EXPECT_EQ(get_job_counts(), (JobCounts{3, 2}));
  EXPECT_EQ(graph->get_remaining_cost_s(), 1);
}

TEST_F(JobGraphTest, OrdersJobsAndStatusMessagesByPlanOrder) {
  const auto x = plan_a.add_job(make_named_job("x"));
  const auto y = plan_a.add_job(make_named_job("y"));
  plan_a.continuations = {make_continuation("after x", {x}), make_continuation("after y", {y})};
  build_graph();
  for (const auto& key :
       {y, compute_job_key(make_named_job("after y")), x, compute_job_key(make_named_job("after x"))}) {
    finish_job(key);
    take_ready_job_names();
  }
  EXPECT_THAT(get_job_names(graph->list_analysis_jobs(0)), ElementsAre("x", "y", "after x", "after y"));
  EXPECT_EQ(graph->get_progress().analyses[0].status_message, "after y");
}

TEST_F(JobGraphTest, SkipsDependentsOfFailedJob) {
  const auto failing_key = plan_a.add_job(make_named_job("bad"));
  const auto succeeding_key = plan_a.add_job(make_named_job("good"));
  const auto dependent_key = plan_a.add_job(make_named_job("user", {failing_key, succeeding_key}));
  plan_a.continuations = {
      make_continuation("never", {plan_a.add_job(make_named_job("second user", {dependent_key, failing_key}))})};
  plan_b.add_job(make_named_job("good"));
  build_graph();
  take_ready_job_names();
  graph->mark_failed(graph->find_job(failing_key));
  finish_job(succeeding_key);
  EXPECT_THAT(take_ready_job_names(), IsEmpty());
  EXPECT_EQ(get_job_counts(), (JobCounts{.total = 9, .done = 1, .failed = 1, .skipped = 7}));
  EXPECT_THAT(graph->take_completed_analyses(), ElementsAre(1));
}

TEST_F(JobGraphTest, FailsAnalysisWhenContinuationThrows) {
  plan_a.continuations.push_back(
      {{}, [](std::span<const std::string> /*values*/) -> Plan { throw std::runtime_error("no winner"); }});
  build_graph();
  take_ready_job_names();
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].message, "no winner");
  EXPECT_EQ(get_job_counts(), (JobCounts{.total = 1, .failed = 1}));
  EXPECT_FALSE(graph->get_progress().analyses[0].is_complete);
}

}  // namespace spikestudy::test
