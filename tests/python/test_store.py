import io
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohort import CH_NAMES, make_epochs, make_mne_epochs, make_study

import spikestudy
from spikestudy._program import find_program


@pytest.fixture(scope="module")
def store(manifest, tmp_path_factory):
    return spikestudy.run_study(make_study(manifest), tmp_path_factory.mktemp("store") / "a.sqlite", verbose=False)


def read_program_table(*arguments):
    output = subprocess.check_output([find_program(), *arguments])
    return pd.read_csv(io.BytesIO(output), dtype={"subject": str}, float_precision="round_trip")


def assert_same_values(frame, expected_frame):
    pd.testing.assert_frame_equal(frame.astype(object), expected_frame.astype(object), check_exact=True)


def test_tables_equal_the_export(store):
    assert {"scores", "predictions"} <= set(store.list_tables())
    assert store.list_studies() == ["study"]
    for name in "scores", "predictions":
        assert_same_values(store.read_table(name), read_program_table("export", store.path, name))


def test_levels_are_categories_in_the_order_of_the_study(store):
    predictions = store.read_table("predictions", analysis="state")
    assert list(predictions["subject"].cat.categories) == ["9", "10", "007", "b"]
    assert list(predictions["truth"].cat.categories) == ["low", "high"]


def test_query_converts_each_type(store):
    frame = store.query("SELECT ? AS a, 1.5 AS a, 'x' AS text, 1 AS nullable, 1 AS mixed UNION ALL "
                        "SELECT 9007199254740993, 2, NULL, NULL, ?", [np.int64(7), "'; --"])
    assert list(frame.columns) == ["a", "a", "text", "nullable", "mixed"]
    assert [str(dtype) for dtype in frame.dtypes] == ["int64", "float64", "category", "float64", "object"]
    assert frame.iloc[:, 0].tolist() == [7, 2**53 + 1]
    assert frame["text"].isna().tolist() == frame["nullable"].isna().tolist() == [False, True]
    assert frame["mixed"].tolist() == [1, "'; --"]
    assert store.query("SELECT method FROM scores WHERE 0").shape == (0, 1)


def test_invalid_utf8_is_escaped(store):
    frame = store.query("SELECT CAST(x'ff' AS TEXT) AS text UNION ALL SELECT CAST(x'fe' AS TEXT)")
    assert frame["text"].tolist() == ["\\xff", "\\xfe"]


def test_model_equals_the_export(store):
    model_id = store.read_table("folds")["models"][0]
    model = store.load_model(model_id)
    synapses = read_program_table("export", store.path, "synapses", "--model", model_id)
    np.testing.assert_array_equal(np.column_stack([model.pre, model.post, model.weights]), synapses)
    assert model.positions.shape == (64 + 2 * len(CH_NAMES), 3)
    assert sorted(model.channels[model.types == "input_on"]) == sorted(CH_NAMES)
    assert set(model.channels[:64]) == {""}
    assert model.threshold_factors.tolist() == model.leak_factors.tolist() == [1] * len(model.types)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_predictions_equal_the_program(store):
    manifest = spikestudy.write_dataset(make_mne_epochs(*make_epochs(9)), [{"subject": "new"}], "new")
    predictions = store.predict(manifest, per="sample", fold=2)
    assert len(predictions) == 12
    assert_same_values(predictions, read_program_table("predict", store.path, manifest, "--fold", "2"))


def test_report_replaces_only_a_report(store):
    assert store.write_report() == store.write_report() == store.path.with_suffix(".html")
    Path("notes.html").write_text("my notes")
    with pytest.raises(spikestudy.InputError, match="is not a report"):
        store.write_report("notes.html")


def test_report_saves_figures_and_a_pdf(store):
    assert store.write_report("study.pdf", figures="figures").read_bytes().startswith(b"%PDF")
    assert len(list(Path("figures").glob("*.svg"))) == len(list(Path("figures").glob("*.png"))) > 0


def test_threads_and_pickles_share_a_store(store):
    with ThreadPoolExecutor(4) as pool:
        frames = list(pool.map(pickle.loads(pickle.dumps(store)).read_table, ["predictions"] * 8))
    assert all(frame.equals(frames[0]) for frame in frames)


@pytest.mark.parametrize("action, message", [
    (lambda store: store.read_table("score"), '"scores"'),
    (lambda store: store.read_table("scores", analysis="other"), '"other"'),
    (lambda store: store.query("SELECT absent FROM scores"), "absent"),
    (lambda store: store.query("DROP TABLE jobs"), "read"),
    (lambda store: store.query("SELECT 1", [1]), "parameter"),
    (lambda store: store.query("SELECT ?"), "parameter"),
    (lambda store: store.query("SELECT :a", {"a": 5}), "must be a list"),
    (lambda store: store.load_model("absent"), "absent"),
    (lambda store: store.load_model(""), "model_id"),
    (lambda store: store.predict("absent.csv"), "absent.csv"),
    (lambda store: store.predict("absent.csv", per="person"), "per: "),
    (lambda store: spikestudy.Store("absent\udcff.sqlite"), "absent"),
    (lambda store: spikestudy.Store(__file__), "test_store.py"),
])
def test_bad_input_raises(store, action, message):
    with pytest.raises(spikestudy.InputError, match=message):
        action(store)
