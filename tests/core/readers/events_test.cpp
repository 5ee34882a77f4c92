// Events from tables and from trigger channels. All recordings are synthetic.

#include "file_builders.hpp"
#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

class EventSource : public RecordingTest {
 protected:
  EventSource() { file = directory.create_file("r.edf", EdfBuilder{.record_duration_s = "10"}.build_bytes()); }

  void write_table(const std::string& text) { events.table = directory.create_file("e.csv", text); }

  /// Writes a trigger channel whose value is `idle_code`, except for pulses with `codes` at time points 10, 20, ...
  void write_pulses(const std::string& label, std::size_t value_bytes, int idle_code, const std::vector<int>& codes) {
    std::vector<int> status(100, idle_code);
    for (std::size_t i = 0; i < codes.size(); ++i) status[10 * (i + 1)] = status[10 * (i + 1) + 1] = codes[i];
    const EdfBuilder builder{
        .signals = {{"Cz", make_sine_waves(1, 100)[0]}, {label, status, "mV", {"-32767", "32767", "-32767", "32767"}}},
        .record_duration_s = "5",
        .value_bytes = value_bytes};
    file = directory.create_file("r.edf", builder.build_bytes());
  }

  std::vector<std::string> list_event_names() const {
    std::vector<std::string> names;
    for (const auto& event : read_layout().annotations) names.push_back(event.text);
    return names;
  }
};

TEST_F(EventSource, SkipsRowWithoutOnsetAndAddsNote) {
  write_table("onset,duration,trial_type\n1,n/a,a\nn/a,n/a,missed\n");
  EXPECT_THAT(list_event_names(), ElementsAre("a"));
  EXPECT_THAT(read_layout().notes, ElementsAre(HasSubstr("e.csv, line 3: the event \"missed\" has no onset")));
}

TEST_F(EventSource, ConditionsCanBeInTheValueColumn) {
  write_table("onset,trial_type,value\n1,stimulus,11\n2,response,201\n3,stimulus,12\n4,cue,12\n");
  EXPECT_THAT(list_event_names(), ElementsAre("stimulus/11", "response/201", "stimulus/12", "cue"));
  events.names = {"11", "cue/12", "response"};
  EXPECT_THAT(list_event_names(), ElementsAre("11", "response", "stimulus/12", "cue/12"));
  events.names = {"12"};
  EXPECT_THAT(get_layout_error(),
              HasSubstr("line 5: the value \"12\" occurs under the trial types \"stimulus\" and \"cue\""));
  write_table("onset,trial_type,value\n1,1,2\n2,2,1\n3,3,1\n");
  events.names = {"1", "2"};
  EXPECT_THAT(list_event_names(), ElementsAre("1", "2", "3"));
}

TEST_F(EventSource, TrialTypesAreCaseSensitiveAndNaIsValid) {
  write_table("onset,trial_type\n1,NA\n2,a\n3,A\n4,n/a\n");
  EXPECT_THAT(list_event_names(), ElementsAre("NA", "a", "A"));
}

TEST_F(EventSource, UnusedRowsAndColumnsMayBeMalformed) {
  write_table(
      "onset,duration,trial_type,trial,note,note\n1,-1,face,t1,M\xFCller,\nsoon,1,rt,,,\n2,1,end\n3,x,face,t1,\"a\" "
      "b,\n"
      "4,1,Ger\xE4usch,,,\n5,1,comment,,a,b,c\nTotal,,,,,\n");
  events.names = {"face"};
  events.uses_durations = false;
  EXPECT_THAT(list_event_names(), ElementsAre("face", "end", "face", "Ger\\xE4usch", "comment"));
  EXPECT_EQ(read_layout().annotations[0].trial.value(), read_layout().annotations[2].trial);
}

TEST_F(EventSource, UsedRowsMustBeValid) {
  events.names = {"face", "Geräusch"};
  for (const auto& [row, message] : {std::pair("soon,1,face\n", "line 4, column \"onset\""),
                                     {"1,-1,face\n", "cannot be negative"},
                                     {"1,long,BAD_x\n", "line 4, column \"duration\""},
                                     {"1,5,1,face\n", "line 4: has 4 cells"},
                                     {"1,face\n", "line 4: has 2 cells"},
                                     {"1,1,Ger\xE4usch\n", "line 4: is not UTF-8"}}) {
    write_table(std::string("onset,duration,trial_type\n0,1,a\n0,1,a\n") + row);
    EXPECT_THAT(get_layout_error(), HasSubstr(message));
  }
  write_table("onset,duration,trial_type\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("no row with a trial_type"));
}

TEST_F(EventSource, IdleTriggerInputsAreRemoved) {
  write_pulses("Status", 3, 0xFF00, {0xFF01, 0xFF02, 0xFE00});
  EXPECT_THAT(list_event_names(), ElementsAre("1", "2", "256"));
  write_pulses("Status", 3, 0xF0, {0xF1, 0xF2});
  EXPECT_THAT(list_event_names(), ElementsAre("1", "2"));
  write_pulses("Status", 3, 1, {3});
  EXPECT_THAT(list_event_names(), ElementsAre("3", "1"));
}

TEST_F(EventSource, ReadsEventsFromEdfTriggerChannels) {
  for (const auto* label : {"Status", "MARKER", "STI 014", "Trigger"}) {
    write_pulses(label, 2, 0, {1, 2});
    EXPECT_THAT(read_layout().annotations,
                ElementsAre(Annotation{1, 0, "1", {}, true}, Annotation{2, 0, "2", {}, true}));
  }
  write_pulses("DC3", 2, 0, {1, 2});
  EXPECT_THAT(list_event_names(), IsEmpty());
  options.trigger_channel = "dc3";
  EXPECT_THAT(list_event_names(), ElementsAre("1", "2"));
  options.trigger_channel = "Cz";
  EXPECT_THAT(get_layout_error(), HasSubstr("contains an analogue signal"));
}

TEST_F(EventSource, TriggerChannelsDoNotDuplicateAnnotations) {
  const RawChannels raw_values{{1, 2, 3, 4, 5}, {0, 14, 0, 16, 0}};
  directory.create_file("r.eeg", encode_channels<std::int16_t>(raw_values));
  file = directory.create_file("r.vhdr", BrainVisionBuilder{.channels = {"Cz", "TRIGGER,,0.5,V"}}.build_header());
  EXPECT_THAT(list_event_names(), ElementsAre("7", "8"));
  EeglabBuilder{.labels = {"Cz", "Status"}, .values = raw_values, .events = {{"7", 2}}}.write(file =
                                                                                                  directory / "r.set");
  EXPECT_THAT(list_event_names(), ElementsAre("7", "8"));
}

}  // namespace
}  // namespace spikestudy
