"""Between a run and `abe-map.json`: what has changed since the map, and the map after the run."""
