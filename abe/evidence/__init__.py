"""Private: screens, requests and errors as ABE saw them, and their differences. Pure, and it judges nothing."""
