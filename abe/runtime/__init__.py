"""Private: what every phase needs: tabs, the login, the safety rules, reset, the health of the app and the time."""
