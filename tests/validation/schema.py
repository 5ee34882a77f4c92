"""Checks that the JSON Schema in argv[1] accepts the example studies and rejects invalid settings."""
import json
import sys
from pathlib import Path

from jsonschema.validators import validator_for

from study_runner import SOURCE_DIRECTORY, override_settings, load_example

schema = json.loads(Path(sys.argv[1]).read_text())
validator = validator_for(schema)(schema)
validator.check_schema(schema)

for example_path in (SOURCE_DIRECTORY / "studies/examples").glob("*.json"):
    validator.validate(load_example(example_path.stem))

INVALID_SETTINGS = {
    "cube.treshold": 1,
    "cube.threshold": 0,
    "encoder.method": "morse",
    "analyses.time.within": ["time"],
    "analyses.weights.type": "classification",
    "analyses.time.validation.folds": 2.5
}
for setting_path, value in INVALID_SETTINGS.items():
    assert not validator.is_valid(override_settings(load_example("demo"), {setting_path: value})), (
        f"the schema accepts the invalid setting {setting_path} = {value!r}")
