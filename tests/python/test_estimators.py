import pickle
import re
import sys
import threading
from pathlib import Path

import joblib
import numpy as np
import pytest
from cohort import CH_NAMES, SFREQ, SMALL_CUBE, make_epochs, make_mne_epochs, make_study
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_checks

import spikestudy
from spikestudy import CubeClassifier, CubeTransformer

X, Y = make_epochs(1, 40, gain=3)


def make_classifier(**params):
    return CubeClassifier(**{"sfreq": SFREQ, "ch_names": CH_NAMES, "cube": SMALL_CUBE, **params})


@pytest.mark.parametrize("kind, tmin, sections", [
    ("eeg", 0, {"cube": {}}),
    ("eeg", 0, {"bands": ["alpha", "beta"], "readout": {"combine_bands": True}, "seed": 5}),
    ("eeg", 0, {"encoder": {"scope": "subject"}, "selection": {"count": 3}}),
    ("eeg", 0, {"selection": {"count": 3, "method": "swarm", "particles": 5}}),
    ("eeg", 0, {"cube": {"inputs": "local"}, "readout": {"k": 1}}),
    ("series", 0, {"selection": {"count": 3}}),
    ("erp", -0.2, {"data": {"reference": "average", "resample_hz": 50}}),
])
def test_classifier_gives_the_predictions_of_a_stored_fold(kind, tmin, sections):
    cohort = [make_epochs(seed, gain=1.1) for seed in range(4)]
    manifest = spikestudy.write_dataset([make_mne_epochs(*epochs, tmin) for epochs in cohort],
                                        {"subject": list("dcba")}, "data")
    study = make_study(manifest, **{key: value for key, value in sections.items() if key != "data"})
    study["data"].update(sections.get("data", {}), kind=kind, epoch_s=[tmin, tmin + 1])
    stored = spikestudy.run_study(study, verbose=False).read_table("predictions")

    values, classes = map(np.concatenate, zip(*cohort))
    subjects = np.repeat(list("dcba"), 12)
    for subject in "cb":
        is_test = subjects == subject
        classifier = make_classifier(kind=kind, tmin=tmin, **sections)
        classifier.fit(values[~is_test], classes[~is_test], groups=subjects[~is_test])
        expected = stored[stored["subject"] == subject]
        assert list(classifier.predict(values[is_test], subjects[is_test])) == list(expected["predicted"])
        margins = classifier.decision_function(values[is_test], subjects[is_test])
        assert list(classifier.classes_) == ["high", "low"]  # The study has the opposite order.
        np.testing.assert_allclose(-margins, expected["decision_value"], atol=1e-6)


def test_epochs_equal_their_array():
    epochs = make_mne_epochs(X, Y)
    expected_scores = cross_val_score(make_classifier(bands=["beta"]), X, Y, cv=2, scoring="roc_auc")
    assert expected_scores.min() > 0.9
    scores = cross_val_score(CubeClassifier(bands=["beta"], cube=SMALL_CUBE), epochs, Y, cv=2, scoring="roc_auc")
    np.testing.assert_array_equal(scores, expected_scores)


def test_epochs_are_matched_by_channel_name():
    epochs = make_mne_epochs(X, Y)
    epochs.info["bads"] = ["C3"]
    transformer = CubeTransformer(cube=SMALL_CUBE)
    features = transformer.fit_transform(epochs)
    assert features.shape == (40, 64) and transformer.ch_names_ == ["Fp1", "Fp2", "C4", "O1", "O2"]
    np.testing.assert_array_equal(transformer.transform(epochs.copy().reorder_channels(CH_NAMES[::-1])), features)
    with pytest.raises(spikestudy.InputError, match="lack the channels O1"):
        transformer.transform(epochs.copy().drop_channels("O1"))
    with pytest.raises(spikestudy.InputError, match="sfreq=50"):
        transformer.transform(epochs.copy().resample(50))
    with pytest.raises(spikestudy.InputError, match="tmin=0.1"):
        transformer.transform(epochs.copy().shift_time(0.1))


def test_bad_channels_of_any_epochs_are_excluded_or_rejected():
    good_epochs, bad_epochs = make_mne_epochs(X, Y), make_mne_epochs(X, Y)
    bad_epochs.info["bads"] = ["O1"]
    assert "O1" not in CubeTransformer(cube=SMALL_CUBE).fit([good_epochs, bad_epochs]).ch_names_
    with pytest.raises(spikestudy.InputError, match="mark the channels O1 as bad"):
        CubeTransformer(cube=SMALL_CUBE).fit(good_epochs).transform(bad_epochs)


def test_inactive_projectors_are_applied():
    epochs = make_mne_epochs(X, Y).set_eeg_reference(projection=True, verbose="error")
    transformer = CubeTransformer(cube=SMALL_CUBE).fit(epochs)
    np.testing.assert_array_equal(transformer.transform(epochs), transformer.transform(epochs.copy().apply_proj()))
    assert not np.array_equal(transformer.transform(epochs), transformer.transform(X))


def test_subject_scope_requires_subjects():
    classifier = make_classifier(encoder={"scope": "subject"}).fit(X, Y, groups=np.arange(40) // 10)
    with pytest.raises(spikestudy.InputError, match="subjects: is required"):
        classifier.predict(X)
    with pytest.raises(spikestudy.InputError, match="only one epoch"):
        classifier.predict(X[:3], subjects=[1, 1, 2])


def test_failed_fit_keeps_the_model():
    epochs = make_mne_epochs(X, Y)
    classifier = CubeClassifier(cube=SMALL_CUBE).fit(epochs, Y)
    margins = classifier.decision_function(epochs)
    with pytest.raises(spikestudy.InputError):
        classifier.fit(epochs.copy().reorder_channels(CH_NAMES[::-1]), Y[1:])
    np.testing.assert_array_equal(classifier.decision_function(epochs), margins)


def test_montage_locates_channels_with_other_names():
    epochs = make_mne_epochs(X, Y).set_montage("easycap-M1")
    epochs.rename_channels({name: f"EEG {index:03}" for index, name in enumerate(CH_NAMES)})
    transformer = CubeTransformer(cube=SMALL_CUBE).fit(epochs)
    assert transformer.ch_names_ == epochs.ch_names


def test_channels_need_no_names():
    classifier = CubeClassifier(cube=SMALL_CUBE).fit(*make_epochs(2, 100, gain=3))
    assert classifier.score(X, Y) > 0.9
    assert "distributed evenly" in classifier.notes_[0]


def test_grid_search_sets_section_keys():
    classifier = make_classifier()
    search = GridSearchCV(classifier, {"cube__threshold": np.array([1e-3, 0.5]), "readout__penalty": [10]}, cv=2)
    search.fit(X, Y)
    assert search.best_estimator_.cube == {**SMALL_CUBE, "threshold": search.best_params_["cube__threshold"]}
    assert classifier.cube == clone(classifier).cube == {"box": [4, 4, 4]}


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickle_keeps_the_model(protocol):
    classifier = make_classifier(bands=["alpha", "beta"]).fit(X, Y)
    restored = pickle.loads(pickle.dumps(classifier, protocol))
    np.testing.assert_array_equal(restored.decision_function(X), classifier.decision_function(X))


def test_threads_give_the_serial_result():
    arguments = (make_classifier(bands=["alpha"]), X, Y)
    with joblib.parallel_backend("threading"):
        scores = cross_val_score(*arguments, scoring="roc_auc", n_jobs=4)
    np.testing.assert_array_equal(scores, cross_val_score(*arguments, scoring="roc_auc"))


def test_simulation_releases_the_gil():
    """With a long switch interval, a waiting thread runs only if the GIL is released explicitly."""
    model = make_classifier(cube={}).fit(X, Y)._model
    values = np.tile(X, (10, 1, 1))
    may_run, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    thread.start()
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        model.compute_features(values, [0] * len(values))
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval_s)
        thread.join()


@pytest.mark.parametrize("params, values, classes, message", [
    ({"cube": {"treshold": 1}}, X, Y, 'CubeClassifier: cube.treshold: .*"threshold"'),
    ({"cube": {"box": [100, 100, 100]}}, X, Y, "the limit is"),
    ({"cube": "small"}, X, Y, "CubeClassifier: cube: "),
    ({"data": 3}, X, Y, "CubeClassifier: data: "),
    ({"data": {"window_s": 1}}, X, Y, "does not apply to epochs in memory"),
    ({"kind": "fmri"}, X, Y, "must be eeg, erp or series"),
    ({"bands": {"gamma": [60, 80]}}, X, Y, "bands.gamma"),
    ({"bands": ["alpha"], "sfreq": None}, X, Y, "sfreq: is required"),
    ({"sfreq": -1}, X, Y, "sfreq: must be"),
    ({"kind": "erp", "tmin": -5}, X, Y, "beyond the end"),
    ({"ch_names": CH_NAMES[1:]}, X, Y, "5 names, but X has 6 channels"),
    ({"ch_names": ["Cz"] * 6}, X, Y, "both at Cz"),
    ({}, X, Y[1:], "39 values, but X has 40 epochs"),
    ({}, X, ["a"] * 40, "at least two"),
    ({}, X, np.linspace(0, 1, 40), "label type"),
    ({}, X[:, :, :1], Y, "two time points"),
    ({}, X[..., np.newaxis], Y, "4 axes"),
    ({}, np.where(X > 3e-5, np.nan, X), Y, "NaN"),
    ({}, X * 1e307, Y, r"X\[0\]: has the value"),
    ({}, X * 0, Y, "flat"),
])
def test_bad_training_input_raises(params, values, classes, message):
    with pytest.raises(spikestudy.InputError, match=message):
        make_classifier(**params).fit(values, classes)


@pytest.mark.parametrize("values, message", [
    (X[:, :, :50], "6 channels and 50 time points, but .* had 6 and 100"),
    (X * 1e6, "give both in volts"),
    (X * 0, "amplitude of 0"),
])
def test_bad_test_input_raises(values, message):
    with pytest.raises(spikestudy.InputError, match=message):
        make_classifier().fit(X, Y).predict(values)


def list_checks():
    """Yields the parameters of each check, and marks those that the manual lists as failing."""
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    excluded_names = set(re.findall(r"`(check_\w+)`", page.partition("| Check | Reason |")[2]))
    for estimator in CubeClassifier(cube=SMALL_CUBE), CubeTransformer(cube=SMALL_CUBE):
        checks = (estimator_checks.estimator_checks_generator(estimator)
                  if hasattr(estimator_checks, "estimator_checks_generator")
                  else estimator_checks.check_estimator(estimator, generate_only=True))
        for instance, check in checks:
            name = check.func.__name__
            marks = [pytest.mark.xfail(reason="see docs/python.md")] if name in excluded_names else []
            yield pytest.param(instance, check, id=f"{type(estimator).__name__}-{name}", marks=marks)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("estimator, check", list(list_checks()))
def test_scikit_learn_check(estimator, check):
    check(estimator)
