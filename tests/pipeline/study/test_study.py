"""An end-to-end test of `nli study` with real DVC: kill a study, resume it, and add a variant."""

import os
import signal
import subprocess
import sys
import time

import numpy as np

from nli.core.files import read_json

# The title, and the name of the variant that is added later, check that the report escapes text.
STUDY = """
title: <script>alert(1)</script>
reference: rhd
seeds: [0]
variants:
  rhd: {train: {epochs: 25}, published: 87.5}
"""
COMMAND = f"{sys.executable} -m nli study mine.yaml"


def test_a_study_resumes_trains_only_what_is_new_and_reports(after_first_run):
    workspace, root = after_first_run, after_first_run.root
    (root / "mine.yaml").write_text(STUDY)
    workspace.set({"train.checkpoint_seconds": 0})

    # Kill the study as soon as it has written a training checkpoint.
    options = {"cwd": root, "env": workspace.environment, "start_new_session": True}
    with subprocess.Popen(COMMAND.split(), **options) as process:
        while not list(root.glob("data/work/train/*.pt")) and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (root / "reports").exists()
    workspace.commit()

    # Running it again resumes from that checkpoint.
    workspace.run(f"{COMMAND} --jobs 2")
    [log] = root.glob("data/studies/runs/*/log.txt")
    assert "Resuming at step" in log.read_text()

    # After a variant with two seeds is added, only its two runs are trained and evaluated.
    (root / "mine.yaml").write_text(STUDY + "  $a|<b>$: {model: {name: bimpm}, seeds: [3, 4]}")
    output = workspace.run(COMMAND)
    assert output.count("Running stage 'train@bimpm") == 2 and output.count("Running stage") == 4
    assert workspace.run("git status --porcelain").split() == ["M", "mine.yaml"]

    # The report shows the new variant's test accuracy, and compares on dev before test.
    runs = root.glob("data/studies/runs/bimpm-*/metrics/evaluate.json")
    scores = [100 * read_json(path)["test"]["accuracy"] for path in runs]
    markdown = (root / "reports/mine/report.md").read_text()
    row = next(line for line in markdown.splitlines() if line.startswith(r"| \$a\|\<b>\$ |"))
    assert row.split(" | ")[4] == f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"
    assert (
        0
        < markdown.find("## Against rhd, on dev (chose the epoch)")
        < markdown.find("## Against rhd, on test")
    )
    assert "| 87.5 |" in markdown
    page = (root / "reports/mine/report.html").read_text()
    assert "<script" not in page and "$a|&lt;b&gt;$" in page
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 2
    assert "$a|&lt;b&gt;$" in (root / "reports/mine/cost.svg").read_text()
