"""ABE as a GitHub Action: inputs, artifact, comment and step outputs."""
