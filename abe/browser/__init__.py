"""Private: drives Chromium and records what happens. The only importer of Playwright."""
