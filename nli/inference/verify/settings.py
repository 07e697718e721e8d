"""The default threshold, kept apart so that the command's help can show it with no slow import."""

# The lowest support at which a sentence counts as supported. docs/verify.md shows its effect.
THRESHOLD = 0.5
