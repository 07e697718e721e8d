"""How a study's report selects the models whose XNLI test accuracy it shows."""

from nli.core.files import write_json
from nli.pipeline.study.languages import language_tables
from nli.pipeline.study.results import VariantResults

# Each run's (dev, test) accuracy by language. The numbers are such that a different run would win
# if the test sets were used to select it, or if English counted toward the shared model.
RUNS = {
    "a": {"en": (0.9, 0.1), "de": (0.7, 0.2), "zh": (0.4, 0.9)},
    "b": {"en": (0.2, 0.8), "de": (0.6, 0.7), "zh": (0.6, 0.3)},
}


def test_models_are_chosen_on_translated_dev_sets(tmp_path):
    for name, languages in RUNS.items():
        scores = {
            f"xnli_{part}_{language}": {"accuracy": accuracy, "pairs": 10}
            for language, accuracies in languages.items()
            for part, accuracy in zip(("dev", "test"), accuracies, strict=True)
        }
        write_json(tmp_path / name / "metrics/evaluate.json", scores)
    results = {name: VariantResults([0], [tmp_path / name]) for name in RUNS}
    table, _ = language_tables(results, scores)
    # The columns are the language, the accuracy of the shared model and of the language's own
    # model, the name of that model, and the paper's two figures.
    assert [[row[0], *row[3:]] for row in table.rows] == [
        ["en", "80.0", "10.0", "a, seed 0", "75.5", ""],
        ["de", "70.0", "20.0", "a, seed 0", "71.3", ""],
        ["zh", "30.0", "30.0", "b, seed 0", "68.8", "68.7"],
    ]
