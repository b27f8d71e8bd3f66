"""Each module reads one thing from an ordinary view's reply."""
