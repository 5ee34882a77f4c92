"""Runs the checks of docs/validation.md on synthetic cohorts and public recordings, and prints their tables."""
import argparse
import sys
from pathlib import Path

import ancova
import channels
import coupling
import default_accuracy
import forecast
import leakage
import model_selection
import neurons
import nuisances
import null
import planted
import public
import series
import swarm
from check_suite import CheckSuite
from study_runner import SOURCE_DIRECTORY

CHECKS = {
    "planted": planted.run_check,
    "null": null.run_check,
    "ancova": ancova.run_check,
    "channels": channels.run_check,
    "forecast": forecast.run_check,
    "leakage": leakage.run_check,
    "choices": model_selection.run_check,
    "series": series.run_check,
    "swarm": swarm.run_check,
    "swarm-public": swarm.run_public_check,
    "nuisances": nuisances.run_check,
    "defaults": default_accuracy.run_check,
    "coupling": coupling.run_check,
    "coupling-public": coupling.run_public_check,
    "neurons-public": neurons.run_public_check,
    "public": public.run_check,
    "tuned": public.run_tuned_check
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/validate", description=__doc__)
    parser.add_argument("check", nargs="+", choices=CHECKS,
                        help="defaults, public, tuned, and the checks named *-public read the recordings in the "
                             "directory that SPIKESTUDY_REFERENCE names")
    parser.add_argument("--quick", action="store_true", help="use fewer cohorts and wider acceptance bounds")
    parser.add_argument("--program", type=Path, default=SOURCE_DIRECTORY / "build/bin/spikestudy")
    arguments = parser.parse_args()
    suite = CheckSuite(arguments.program.resolve(), arguments.quick)
    for check_name in arguments.check:
        CHECKS[check_name](suite)
    sys.exit("\n".join(["FAILED:", *suite.failures]) if suite.failures else 0)


if __name__ == "__main__":
    main()
