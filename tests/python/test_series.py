"""Series, forecasts and the optional cube settings, from data in memory."""
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest

import spikestudy
from spikestudy import CubeClassifier, CubeTransformer

pytestmark = pytest.mark.filterwarnings("ignore:.*(held-out data|part of the study|marked as bad)")

CUBE = {"box": [5, 5, 5]}
NAMES = ["rain", "level", "wind"]
RIVER = pd.DataFrame(np.random.default_rng(1).normal(size=(120, 3)), columns=NAMES)
RIVER["level"] = 50 + RIVER["rain"].shift(2, fill_value=0).cumsum()
DATED_RIVER = RIVER.set_axis(pd.date_range("2024-01-01", periods=len(RIVER)))
EPOCHS = np.random.default_rng(2).normal(size=(12, 3, 20))


def write_recording(recording, directory="data", **options):
    return spikestudy.write_dataset(recording, {"subject": ["a"]}, directory, **options)


def run_forecast(manifest, cube=CUBE, **analysis):
    study = {"data": {"manifest": manifest, "window_s": 6}, "cube": cube, "validation": {"folds": 3},
             "analyses": {"level": {"type": "regression", "target": "level", "horizon_s": 2, **analysis}}}
    return spikestudy.run_study(study, manifest.with_name("study.sqlite"), workers=1, verbose=False)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return run_forecast(write_recording(DATED_RIVER, tmp_path_factory.mktemp("river")))


def test_forecast_tables_have_the_unit_of_the_data_frame(store):
    forecasts = store.read_table("forecasts").query("method == 'linear'")
    np.testing.assert_allclose(forecasts["truth"], RIVER["level"][forecasts["target_s"].astype(int)], rtol=1e-6)
    scores = store.read_table("forecast_scores").set_index("method")
    assert scores["skill"]["linear"] > 0.3
    assert scores["rmse"]["linear"] == pytest.approx((forecasts["predicted"] - forecasts["truth"]).pow(2).mean() ** 0.5)


@pytest.mark.parametrize("recording, options", [
    (RIVER[NAMES[::-1]], {}),
    (DATED_RIVER.to_period(), {}),
    (DATED_RIVER.rename_axis("date").reset_index(), {}),
    (RIVER.set_axis(pd.to_timedelta(RIVER.index, "ms")), {}),
    (RIVER.to_numpy().T, {"kind": "series", "ch_names": NAMES}),
])
def test_each_representation_gives_the_same_forecast(store, recording, options):
    expected = store.predict(write_recording(DATED_RIVER, "expected"))
    actual = store.predict(write_recording(recording, **options))
    np.testing.assert_allclose(actual["last_value"], RIVER["level"][5:], rtol=1e-6)
    np.testing.assert_allclose(actual["predicted"], expected["predicted"], rtol=1e-6)
    assert actual["truth"].isna().tolist() == [False] * 113 + [True] * 2


@pytest.mark.parametrize("frame", [RIVER, DATED_RIVER, DATED_RIVER.reset_index()])
def test_no_window_spans_a_gap_in_the_index(store, frame):
    assert len(store.predict(write_recording(frame.drop(frame.index[50:60])))) == (50 - 5) + (60 - 5)


def test_no_window_spans_a_missing_value_of_a_pandas_series():
    manifest = write_recording(RIVER["level"].mask(RIVER.index == 50))
    origins = run_forecast(manifest).predict(manifest)["origin_s"]
    assert origins.tolist() == [*range(5, 50), *range(56, 120)]


@pytest.mark.parametrize("frame, expected_lines", [
    (pd.DataFrame({"a": [0.1, 0.2], "b": [True, False]}), ["a,b", "0.1,1", "0.2,0"]),
    (pd.DataFrame({400: [0.1, 0.2]}), ["time,400", "0,0.1", "1,0.2"]),
])
def test_data_frame_is_saved_with_a_header_and_numbers(frame, expected_lines):
    write_recording(frame)
    assert Path("data/recording0001.csv").read_text().splitlines() == expected_lines


def test_series_array_without_its_kind_warns():
    with pytest.warns(UserWarning, match='kind="series"'):
        write_recording(RIVER.to_numpy().T, sfreq=1, ch_names=NAMES)


@pytest.mark.parametrize("recording, options, message", [
    (RIVER, {"sfreq": 10}, "data.rate_hz"),
    (RIVER, {"kind": "fmri"}, "kind: must be"),
    (RIVER[:0], {}, "is an empty DataFrame"),
    (pd.concat({"a": RIVER, "b": RIVER}), {}, "MultiIndex"),
    (EPOCHS, {"kind": "series"}, "ch_names is required"),
    (EPOCHS, {"kind": "series", "ch_names": NAMES, "sfreq": 1 / 86400}, "below the minimum"),
])
def test_bad_recording_raises(recording, options, message):
    with pytest.raises(spikestudy.InputError, match=message):
        write_recording(recording, **options)


def test_forecast_sweeps_the_cube_with_a_map_and_swarm_selection():
    pd.DataFrame({"neuron": range(125), "value": range(125)}).to_csv("map.csv", index=False)
    store = run_forecast(write_recording(RIVER), {**CUBE, "map": Path("map.csv"), "map_leak": 0},
                         selection={"count": 2, "method": "swarm"},
                         sweep={"cube.model": ["lif", "izhikevich"], "cube.long_distance_probability": [0, 0.01]})
    assert store.read_table("sweep")["score"].nunique() == 4
    assert store.read_table("selected_channels").query("channel == 'rain'")["fold"].tolist() == [1, 2, 3]
    model = store.load_model(store.read_table("folds")["models"][0])
    z_scores = (np.arange(125) - 62) / np.arange(125).std()
    np.testing.assert_allclose(model.threshold_factors[:125], 2 ** (0.25 * z_scores), rtol=0.01)
    assert set(model.threshold_factors[125:]) == set(model.leak_factors) == {1}


def test_routes_start_at_a_variable():
    manifest = spikestudy.write_dataset([RIVER[:60], RIVER[60:]], {"subject": ["a", "b"]}, "data")
    study = {"data": {"manifest": manifest, "kind": "series"}, "cube": CUBE,
             "analyses": {"weights": {"type": "connectivity", "routes": {"from": ["rain"]}}}}
    routes = spikestudy.run_study(study, workers=1, verbose=False).read_table("routes")
    assert set(routes["channel"]) == {"rain"}
    assert routes["pre"].isna().tolist() == (routes["depth"] == 1).tolist()
    study["analyses"]["weights"]["routes"]["from"] = ["Rain"]
    with pytest.raises(spikestudy.InputError, match='"Rain" is not among the channels used'):
        spikestudy.run_study(study, workers=1, verbose=False)


def test_estimator_reads_data_frames_by_column_name():
    frames = [pd.DataFrame(epoch.T, columns=NAMES) for epoch in EPOCHS]
    expected = CubeTransformer(kind="series", cube=CUBE, ch_names=NAMES).fit_transform(EPOCHS)
    transformer = CubeTransformer(kind="series", cube=CUBE).fit(frames)
    np.testing.assert_array_equal(transformer.transform([frame[NAMES[::-1]] for frame in frames]), expected)
    for frame, message in [(frames[1][NAMES[1:]], "lacks the columns rain"), (frames[1][1:], "has 19 rows"),
                           (frames[1].assign(rain="x"), "numeric columns"), (frames[1][NAMES * 2], "duplicate")]:
        with pytest.raises(spikestudy.InputError, match=message):
            transformer.transform([frames[0], frame])


def test_series_estimator_uses_all_channels_but_triggers():
    epochs = mne.EpochsArray(EPOCHS, mne.create_info(NAMES, 1, ["eeg", "misc", "stim"]), verbose="error")
    assert sorted(CubeTransformer(kind="series", cube=CUBE).fit(epochs).ch_names_) == ["level", "rain"]


@pytest.mark.parametrize("setting", [{"model": "izhikevich"}, {"long_distance_probability": 0.05}, {"map": "map.csv"}])
def test_cube_setting_changes_the_classifier(setting):
    pd.DataFrame({"neuron": range(125), "value": range(125)}).to_csv("map.csv", index=False)
    margins = [CubeClassifier(kind="series", cube=cube).fit(EPOCHS, np.arange(12) % 2).decision_function(EPOCHS)
               for cube in (CUBE, {**CUBE, **setting})]
    assert not np.allclose(*margins)
