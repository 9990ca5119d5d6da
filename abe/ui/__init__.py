"""The new-session form of `abe ui`."""
