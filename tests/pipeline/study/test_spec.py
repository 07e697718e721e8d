"""Reading study files, and turning their variants and seeds into training runs."""

import re

import pytest

from nli.errors import InputError
from nli.models.settings import FAMILIES
from nli.pipeline.params import ineffective_changes, preset_params
from nli.pipeline.study.spec import plan_runs, read_study
from tests.support.workspace import PROJECT


def runs_of_study(name, preset="snli-cpu", seeds=None):
    """Plan the study file studies/<name>.yaml, as if params.yaml held the settings of `preset`."""
    path = PROJECT / "studies" / f"{name}.yaml"
    return plan_runs(read_study(path), preset_params(preset), path, seeds)


@pytest.mark.parametrize("name", ["rhd-table-1", "rhd-table-5", "cbimpm-table-1"])
def test_the_same_run_has_the_same_key_in_different_studies(name):
    assert {run.key for run in runs_of_study(name, seeds=1)} < {
        run.key for run in runs_of_study("all-models")
    }


def test_every_variant_gets_its_first_seed_before_any_gets_its_second():
    runs = [(run.params.train.seed, run.params.model.window) for run in runs_of_study("window")]
    assert runs == [(seed, window) for seed in range(3) for window in range(5)]


def test_a_variant_takes_sizes_from_params_and_never_its_architecture():
    runs = runs_of_study("all-models", "esim")
    assert {run.params.model.name for run in runs} == set(FAMILIES) - {"arcs", "cross-encoder"}
    assert (runs[0].params.model.name, runs[0].params.model.hidden) == ("rhd", 300)


@pytest.mark.parametrize("preset", ["snli", "multinli", "snli-encoder", "snli-best-cpu", "bimpm"])
def test_a_variant_keeps_its_architecture_whichever_preset_the_workspace_has(preset):
    runs = {run.variant: run.params for run in runs_of_study("rhd-table-1", preset)}
    assert [runs[name].model.window for name in ("Enhanced-RHD", "Basic RHD")] == [2, 0]
    assert not any(
        ineffective_changes(params.as_dict(), "") or params.model.encoder_name
        for params in runs.values()
    )


def test_a_variant_can_switch_off_generated_pairs_or_the_teacher():
    runs = {run.variant: run for run in runs_of_study("arcs", "snli-arcs-cpu", seeds=1)}
    kept = {
        name: [key for key, value in run.params.supervision.items() if value]
        for name, run in runs.items()
    }
    assert kept["Arcs"] == kept["Enhanced-RHD"] == ["edits", "near_misses", "teacher"]
    assert (kept["No teacher"], kept["No near misses"]) == (["edits"], ["edits", "teacher"])
    assert len({run.key for run in runs.values()}) == 6


def test_a_variant_can_take_a_presets_model_and_training():
    runs = {run.variant: run.params for run in runs_of_study("past-the-paper", seeds=1)}
    best, encoder = preset_params("snli-best-cpu"), preset_params("snli-encoder-cpu")
    assert (runs["Best static"].model, runs["Best static"].train) == (best.model, best.train)
    baseline = runs["MiniLM cross-encoder"]
    assert (baseline.model.name, baseline.train) == ("cross-encoder", encoder.train)
    assert runs_of_study("rhd-table-5", "snli-best-cpu")[0].params.model.members == 1


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ("{b: {}}", "the reference 'a' is not a variant"),
        (
            "{a: {model: {windw: 1}}}",
            "variant a: model.windw is not a setting. Did you mean window?",
        ),
        ("{a: {model: {name: esim, rounds: 1}}}", "variant a: esim with these settings does not"),
        ("{a: {data: {limit: 9}}}", "variants.a.data is not a setting"),
        ("{a: {train: {seed: 1}}}", "List it under seeds"),
        ("{a: {}, b: {model: {window: 2}}}", "variant b: seed 0 repeats a run of a"),
        ("{a: {seeds: [1, 1]}}", "seed 1 repeats a run of a"),
        ("{a: {}, a: {}}", "not valid YAML"),
    ],
)
def test_an_invalid_study_file_gives_a_helpful_error(tmp_path, variants, message):
    path = tmp_path / "study.yaml"
    path.write_text(f"title: T\nreference: a\nseeds: [0]\nvariants: {variants}")
    with pytest.raises(InputError, match=re.escape(message)):
        plan_runs(read_study(path), preset_params("sample"), path)


def test_a_study_refuses_settings_that_fine_tune_an_existing_model():
    with pytest.raises(InputError, match="a study trains from scratch"):
        runs_of_study("window", "finetune")
