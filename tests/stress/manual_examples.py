"""Runs the examples of docs/store.md verbatim against the store of a small synthetic study.

The part `readers` parses the exported GraphML and PROV-JSON with third-party libraries. The exit status is 77 (skipped)
if the part needs a package that is not installed; `scripts/install-packages test` installs them all.
"""
import csv
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PYTHON, SOURCE_DIRECTORY, SPIKESTUDY, StudyFixture, make_argument_parser, require

SKIP_EXIT_STATUS = 77

PRINT_RESULTS_SCRIPT = """
import json
print(json.dumps([means.loc[("ND", "T2"), "frontal"], len(weights), model, synapses.tolist()]))
"""

READ_EXPORTS_SCRIPT = """
import json, networkx, prov.model as prov
graph = networkx.read_graphml("network.graphml")
records = prov.ProvDocument.deserialize("lineage.json").get_records()
element_ids = {record.identifier for record in records if record.is_element()}
endpoint_ids = {endpoint for record in records if record.is_relation()
                for _, endpoint in record.formal_attributes if endpoint}
print(json.dumps([graph.graph["group"], sorted([*sorted(edge), spikes] for *edge, spikes in graph.edges.data("spikes")),
                  len(element_ids), len(endpoint_ids - element_ids), len(element_ids - endpoint_ids)]))
"""


def extract_examples(language: str) -> list[str]:
    blocks = re.findall(f"^```{language}\n(.*?)^```", (SOURCE_DIRECTORY / "docs/store.md").read_text(),
                        re.DOTALL | re.MULTILINE)
    require(blocks, f"docs/store.md has no {language} code block")
    return blocks


def add_small_study(program: Path, directory: Path) -> StudyFixture:
    """Runs a small study with the store `directory`/study.sqlite, which may already contain other studies."""
    subprocess.run(
        [str(program), "synth", str(directory / "small/data"), "--people", "4", "--seconds", "2"], check=True,
        capture_output=True)
    study = StudyFixture(program, directory / "small")
    study.file.write_text((SOURCE_DIRECTORY / "tests/data/store/study.json").read_text())
    study.store = directory / "study.sqlite"
    subprocess.run(study.make_run_command("--workers", "1"), check=True, capture_output=True)
    return study


def capture_output(study: StudyFixture, *command: str) -> str:
    process = subprocess.run(command, cwd=study.store.parent, capture_output=True, text=True)
    require(process.returncode == 0, f"{command} failed: {process.stderr}")
    return process.stdout


def check_commands(study: StudyFixture) -> None:
    for query in extract_examples("sql"):
        require(study.query_json("query", query), f"no rows from {query}")
    for script in extract_examples("sh"):
        require(capture_output(study, "bash", "-ec", f'PATH="$1:$PATH"\n{script}', "bash", str(study.program.parent)),
                f"no output from {script}")


def check_r(study: StudyFixture) -> None:
    capture_output(study, "Rscript", "-e", "".join(extract_examples("r")) + 'write.csv(fit$anova_table, "afex.csv")')
    with open(study.store.with_name("afex.csv")) as file:
        expected_rows = {row[""]: row for row in csv.DictReader(file)}
    actual_rows = study.query_json(
        "query", "SELECT effect, F, coalesce(gg_p, p) AS p FROM anova WHERE measure = 'adjusted_weight'")
    require(len(actual_rows) == len(expected_rows) == 15,
            f"expected 15 effects, got {len(actual_rows)} from the store and {len(expected_rows)} from afex")
    for row in actual_rows:
        for column, afex_column in ("F", "F"), ("p", "Pr(>F)"):
            require(math.isclose(row[column], float(expected_rows[row["effect"]][afex_column]), rel_tol=1e-8),
                    f"{column} of {row} differs from afex's value")


def check_python(study: StudyFixture) -> None:
    output = capture_output(study, PYTHON, "-c", "".join(extract_examples("python")) + PRINT_RESULTS_SCRIPT)
    mean, row_count, model, synapses = json.loads(output.splitlines()[-1])
    expected_rows = study.query_json("query", "SELECT avg(adjusted_weight) AS mean FROM site_weights"
                                     " WHERE \"group\" = 'ND' AND time = 'T2' AND site = 'frontal'")
    require(math.isclose(mean, expected_rows[0]["mean"], rel_tol=1e-9) and row_count == 12 * 2 * 10,
            f"expected mean weight {expected_rows[0]['mean']} and 240 rows, got {mean} and {row_count}")
    require([{"pre": pre, "post": post, "weight": weight / 2**24} for pre, post, weight in synapses]
            == study.query_json("export", "synapses", "--model", model),
            f"the synapses of model {model} differ from the output of `export synapses`")


def check_readers(study: StudyFixture) -> None:
    export_arguments = ["interactions", "--where", "group=D+", "--where", "time=T1"]
    study.store.with_name("network.graphml").write_text(
        capture_output(study, str(study.program), "export", "study.sqlite", *export_arguments, "--format", "graphml"))
    lineage = study.query_json("provenance", "--table", "scores")
    study.store.with_name("lineage.json").write_text(json.dumps(lineage))
    group, edges, element_count, undeclared_count, unrelated_count = json.loads(
        capture_output(study, PYTHON, "-c", READ_EXPORTS_SCRIPT))
    expected_edges = [[*sorted([row["channel_a"], row["channel_b"]]), row["spikes"]]
                      for row in study.query_json("export", *export_arguments)]
    require(group == "D+" and edges == sorted(expected_edges),
            "the group or edges of network.graphml differ from the output of `export interactions`")
    require(element_count == sum(len(lineage[kind]) for kind in ("entity", "activity", "agent")),
            f"prov read {element_count} elements, which differs from the count in lineage.json")
    require(undeclared_count == unrelated_count == 0,
            f"lineage.json has {undeclared_count} undeclared endpoints and {unrelated_count} elements in no relation")


PARTS = {"commands": (check_commands, ["true"]),
         "r": (check_r, ["Rscript", "-e", 'invisible(find.package("afex")); invisible(find.package("RSQLite"))']),
         "python": (check_python, [PYTHON, "-c", "import pandas, zstandard"]),
         "readers": (check_readers, [PYTHON, "-c", "import networkx, prov"])}


def main() -> None:
    parser = make_argument_parser(__doc__, SPIKESTUDY)
    parser.add_argument("part", choices=PARTS)
    args = parser.parse_args()
    run_check, dependency_command = PARTS[args.part]
    if subprocess.run(["env", *dependency_command], capture_output=True).returncode != 0:
        sys.exit(SKIP_EXIT_STATUS)
    with tempfile.TemporaryDirectory() as directory_path:
        run_check(add_small_study(args.program, Path(directory_path)))


if __name__ == "__main__":
    main()
