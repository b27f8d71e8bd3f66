"""The steps of ``make_gazetteer.py``: sources, linking, places and names, in that order."""
