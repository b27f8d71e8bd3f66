CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);

-- The itinerary and the total are copies, so a booking outlives changes to the timetable.
CREATE TABLE bookings (
    reference TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users,
    offer_id TEXT NOT NULL,
    itinerary TEXT NOT NULL,  -- a JSON list
    passengers TEXT NOT NULL,  -- a JSON list
    total_usd INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'confirmed' CHECK (status IN ('confirmed', 'cancelled'))
);
CREATE INDEX bookings_by_owner ON bookings (owner);

CREATE TABLE held_seats (
    flight_id TEXT NOT NULL,
    booking TEXT NOT NULL REFERENCES bookings,
    seats INTEGER NOT NULL,
    PRIMARY KEY (flight_id, booking)
);

CREATE TABLE assistance_requests (
    reference TEXT PRIMARY KEY,
    passenger TEXT NOT NULL,
    flight_number TEXT NOT NULL,
    date TEXT NOT NULL,
    need TEXT NOT NULL,
    details TEXT NOT NULL
);
