"""Private: gathers the evidence of an experiment by a fixed protocol. It never asks the judge what to look at."""
