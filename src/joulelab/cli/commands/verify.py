"""joulelab verify"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from joulelab.pipelines.store.verify import verify


def main(arguments: Namespace) -> int:
    verdict = verify(Path(arguments.path))
    for finding in verdict.findings:
        print(f"{finding.state:10}  {finding.path}: {finding.detail}")
    counts = Counter(finding.state for finding in verdict.findings)
    found = [f"{count} {state}" for state, count in sorted(counts.items())]
    if not verdict.faults:
        found.insert(0, "nothing is damaged or missing")
    print(f"Records: {verdict.records}. Files: {verdict.files}. Result: {', '.join(found)}.")
    if verdict.faults:
        print("Restore them from a copy, or move their records out of data/ and measure again.")
    return 1 if verdict.faults else 0
