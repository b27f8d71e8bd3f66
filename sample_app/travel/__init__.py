"""The business: places, flights and bookings. Nothing here knows who is asking, or how."""
