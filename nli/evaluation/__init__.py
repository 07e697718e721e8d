"""Measuring models.

`scores.py` has accuracy, F1 and calibration, and `significance.py` the paired test. Start there.
On them are built `scoring.py` (`nli evaluate`), `comparison.py` (`nli compare`), `behaviour.py`
(`nli check`) and `splits.py` (the pipeline's evaluate stage). `faithfulness.py` tests explanations.
"""
