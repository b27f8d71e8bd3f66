"""The one reader of pages and their forms. It knows nothing of requests."""
