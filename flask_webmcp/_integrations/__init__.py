"""What we know of other packages, in one module for each."""
