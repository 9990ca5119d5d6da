"""Private: the chaos pass. The queue of experiments, one trial, and the recovery probe."""
