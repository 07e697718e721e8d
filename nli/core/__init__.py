"""General utilities that the other packages build on. Nothing here is specific to NLI.

- Files: `files` writes them atomically, and `tables` reads and writes Parquet.
- Caches: `cache` manages the user's shared cache folder, `download` and `hub` fetch files and
  Hugging Face models, and `keyed_store` keeps results that are slow to compute.
- Processes: `pool` runs a job on several cores, `processes` knows about cores and torchrun, and
  `program` sets up a command's process.
- Others: `settings`, `device`, `batching`, `progress` and `optional`.

Start with `files` and `settings`, which nearly every package uses. Only `device` imports torch at
the top, and only `tables` imports pyarrow. Other slow libraries are imported inside the functions
that use them, so that commands start quickly.
"""
