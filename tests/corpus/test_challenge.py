import pytest

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import SNLI_HARD
from nli.corpus.challenge import challenge_files, read_challenge
from nli.corpus.settings import ChallengeSettings, DataSettings
from nli.errors import InputError
from tests.support.data import challenge_downloads

REAL = DataSettings(corpus="snli")


def from_folder(folder, *sets, data=REAL):
    return challenge_files(
        ChallengeSettings(sets=[*sets], folder=str(folder)), data, DownloadSettings()
    )


def test_official_files_are_read_from_a_folder(tmp_path):
    for name, content in challenge_downloads().items():
        (tmp_path / name).write_bytes(content)
    files = from_folder(tmp_path, "snli_hard", "breaking_nli", "hans")
    pairs = {name: read_challenge(name, file).pairs for name, file in files.items()}
    assert list(map(len, pairs.values())) == [3261, 3, 4]
    assert pairs["hans"]["label"].to_pylist() == ["entailment", "non-entailment"] * 2
    assert set(pairs["hans"]["genre"].to_pylist()) == {"lexical_overlap", "subsequence"}


@pytest.mark.parametrize("names", [[], ["hans.csv", "HANS.jsonl.gz"]])
def test_a_folder_must_hold_one_file_for_a_set(tmp_path, names):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=f"has {len(names)} files for hans"):
        from_folder(tmp_path, "hans")


def test_hans_takes_two_labels_only(tmp_path):
    (tmp_path / "hans.csv").write_text("premise,hypothesis,label\na,b,neutral")
    with pytest.raises(InputError, match=r"row 2: unknown label .* only entailment and non-"):
        read_challenge("hans", tmp_path / "hans.csv")


def test_a_model_of_the_generated_sample_is_never_scored(tmp_path):
    with pytest.raises(InputError, match="Choose a real data"):
        from_folder(tmp_path, "hans", data=DataSettings())


def test_snli_hard_is_checked_by_its_rows(server, cache):
    whole = challenge_downloads()[SNLI_HARD.file_name]
    server.files["/hard"] = [b"<html>Busy</html>", whole[:-5], whole]
    settings = DownloadSettings(retries=0, sources={"snli_hard": {"url": f"{server.url}/hard"}})
    for _ in range(2):
        with pytest.raises(InputError, match="does not have 3,261 whole rows"):
            fetch(SNLI_HARD, settings)
        assert not any(path.is_file() for path in cache.rglob("*"))
    assert [fetch(SNLI_HARD, settings).read_bytes() for _ in range(2)] == [whole, whole]
    assert server.requests["/hard"] == 3


@pytest.mark.parametrize(
    ("name", "file", "labels"),
    [
        ("paws", "paws_dev.tsv", "1 0"),
        ("paws", "paws.tsv", "paraphrase different"),
        ("med", "MED.tsv", "entailment neutral"),
    ],
)
def test_sets_that_have_no_download_are_two_way(tmp_path, name, file, labels):
    rows = "".join(f"a\tb\t{label}\n" for label in labels.split())
    (tmp_path / file).write_text(f"sentence1\tsentence2\tlabel\n{rows}")
    pairs = read_challenge(name, from_folder(tmp_path, name)[name]).pairs
    assert pairs["label"].to_pylist() == ["entailment", "non-entailment"]
    with pytest.raises(InputError, match=f"no download of {name}"):
        challenge_files(ChallengeSettings(sets=[name]), REAL, DownloadSettings())
