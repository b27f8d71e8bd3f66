"""What we know of other packages, in one module for each.

A package is imported only inside a function, and only when the app uses it.
"""
