"""Private: the chaos pass. Which experiments to run, and how to run one."""
