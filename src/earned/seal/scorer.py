"""The version of the scorer: the code that gives a reply its label, its answer and its citations.

A seal names this version instead of hashing source files, so that a refactoring changes nothing and a change
of behaviour always shows. `tests/seal/test_scorer_version.py` ties each version to the scorer's output on a
fixed corpus, and fails until a change of any verdict comes with a new version here.
"""

SCORER_VERSION = 3
