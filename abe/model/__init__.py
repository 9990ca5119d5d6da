"""Private: steps, faults, observations, anomalies and events. Data only; imports nothing else of ABE."""
