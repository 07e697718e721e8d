"""Checking a claim, such as a summary or an answer, against its sources, sentence by sentence.

`result.py` says what comes out, and `verifier.py` computes it. `terminal.py` and `page.py` show it.
The splitting of texts and the choice of evidence are in `nli.text.documents`.
"""
