"""Text as people type it: its normal form, and whether it is English."""
