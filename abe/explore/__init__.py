"""Private: the baseline pass. Screens, what to try next, form values, what is unsafe to touch."""
