"""Every threshold of the judge. A weight is about a number of characters: see `weight` in `loss.py`."""

# How much of a screen matters
MOST_OF_IT = 0.5  # of what a step brings
LEAST_WEIGHT_OF_A_PAGE = 10  # Less than a word or two is no content to miss, on a page that was only opened.
A_SECTION_OF_IT = 0.25
LEAST_WEIGHT_OF_A_SECTION = 20  # Less is a label, or a row of tags or page numbers.
MOST_WEIGHT_OF_A_DETAIL = 60  # a badge, a version, a name in the header
MOST_WEIGHT_OF_A_NODE = 80  # One long paragraph must not outweigh a table.
WEIGHT_OF_A_CONTROL = 3  # beside that of its words
LARGEST_ICON = 48 * 48  # in square pixels
PIXELS_A_CHARACTER = 1000  # A picture of 300 by 200 weighs as much as a line of text.

# Messages
MOST_TEXTS_OF_A_MESSAGE = 6  # a title, a sentence or two and some buttons; more are another page

# Pages that are lost
LONGEST_TITLE = 30  # characters; with more, there is something to read
LEAST_NODES_OF_AN_APP = 20  # A page with fewer may be no more than a title when it is whole.
MOST_TEXTS_OF_AN_ERROR_PAGE = 8
LEAST_TEXTS_OF_A_PAGE = 4

# Retries
LEAST_TRIES_OF_A_STORM = 12
LEAST_PAUSE_MS = 150
