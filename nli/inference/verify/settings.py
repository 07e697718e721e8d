"""The default threshold. It has a module of its own so that the command's help needs no model."""

# The lowest support at which a sentence counts as supported. docs/grounding.md says why.
THRESHOLD = 0.5
