import re
from pathlib import Path


def test_manual_runs_as_printed():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    variables = {}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(block, variables)

    assert variables["anova"].query("effect == 'eyes:site'")["p"].max() < 0.01
    assert variables["scores"].query("method == 'linear'")["balanced_accuracy"].item() > 0.9
    assert variables["accuracy"] > 0.9
    assert variables["search"].best_score_ > 0.9
    assert variables["skills"].query("method == 'linear'")["skill"].item() > 0.3
    assert variables["forecast"]["target_s"].tolist() == [7]
    assert Path("eyes.html").stat().st_size > 1e5
