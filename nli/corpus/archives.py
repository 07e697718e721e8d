"""Where the official files of the public corpora are downloaded from.

Each `Archive` gives a short name, a file name, a URL and a SHA-256 checksum. The checksum is an
empty string where none is known.
"""

from nli.core.download import Archive

SNLI = Archive(
    "snli",
    "snli_1.0.zip",
    "https://nlp.stanford.edu/projects/snli/snli_1.0.zip",
    "afb3d70a5af5d8de0d9d81e2637e0fb8c22d1235c2749d83125ca43dab0dbd3e",
)
MULTINLI = Archive(
    "multinli",
    "multinli_1.0.zip",
    "https://cims.nyu.edu/~sbowman/multinli/multinli_1.0.zip",
    "049f507b9e36b1fcb756cfd5aeb3b7a0cfcb84bf023793652987f7e7e0957822",
)
# The linguistic phenomena, such as negation, that MultiNLI's authors marked in some dev pairs.
MULTINLI_TAGS = Archive(
    "multinli_tags",
    "multinli_1.0_annotations.zip",
    "https://cims.nyu.edu/~sbowman/multinli/multinli_1.0_annotations.zip",
    "",
)
XNLI = Archive(
    "xnli",
    "XNLI-1.0.zip",
    "https://dl.fbaipublicfiles.com/XNLI/XNLI-1.0.zip",
    "4ba1d5e1afdb7161f0f23c66dc787802ccfa8a25a3ddd3b165a35e50df346ab1",
)
# The machine translations that XNLI's authors published.
XNLI_MT = Archive(
    "xnli_mt",
    "XNLI-MT-1.0.zip",
    "https://dl.fbaipublicfiles.com/XNLI/XNLI-MT-1.0.zip",
    "f732517ba2fb1d550e9f3c2aabaef6017c91ee2dcec90e878f138764d224db05",
)
# The next three are challenge sets, which `nli.corpus.challenge` describes.
SNLI_HARD = Archive(
    "snli_hard",
    "snli_1.0_test_hard.jsonl",
    "https://nlp.stanford.edu/projects/snli/snli_1.0_test_hard.jsonl",
    "",
    rows=3261,
)
BREAKING_NLI = Archive(
    "breaking_nli",
    "breaking_nli_dataset.zip",
    "https://raw.githubusercontent.com/BIU-NLP/Breaking_NLI/"
    "8a7658c1ce6b732f4e8af3b06560f1a13b8b18b0/breaking_nli_dataset.zip",
    "b209e8d4ab15bcd8a5fc76be1c70452e4e253a92eaccb1c66c0b1b973e445371",
)
HANS = Archive(
    "hans",
    "heuristics_evaluation_set.txt",
    "https://raw.githubusercontent.com/tommccoy1/hans/"
    "7299f6f657089ce06a0f98e7e81f8d0f5b7741ce/heuristics_evaluation_set.txt",
    "c55b62feef9913070e88f38938dc2492018c945ac81f70139346472494124e79",
)

# The corpora that can be trained on by name, each with its archive and the names of its splits.
# MultiNLI has no test split here, because its test labels are not public.
CORPORA = {
    "snli": (SNLI, ("train", "dev", "test")),
    "multinli": (MULTINLI, ("train", "dev_matched", "dev_mismatched")),
}
