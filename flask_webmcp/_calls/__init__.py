"""One call, from the request's arrival to its envelope."""
