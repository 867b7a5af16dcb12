"""The replay in a report: what it records of a run, and how two runs are set side by side."""
