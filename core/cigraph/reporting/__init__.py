"""Results for other people and other programs: the HTML report, exports, and the lines that reproduce them."""
