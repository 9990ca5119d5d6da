"""Private: steps, faults, anomalies and events. Data only; imports nothing else of ABE."""
