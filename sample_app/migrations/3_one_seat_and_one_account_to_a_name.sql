-- key() and caseless() are those of spelling.py.
--
-- Rows from before these rules may repeat a name. They are all kept, numbered in "repeat". The app
-- never sets that column, so its new rows are unique by name.

-- Names are compared only within an account. Strangers may share one, and a refusal would tell
-- each that the other is on the flight.
CREATE TABLE seats (
    flight_id TEXT NOT NULL,
    owner TEXT NOT NULL REFERENCES users,
    traveller_key TEXT NOT NULL,
    repeat INTEGER NOT NULL DEFAULT 0,
    booking TEXT NOT NULL REFERENCES bookings,
    PRIMARY KEY (flight_id, owner, traveller_key, repeat)
);
CREATE INDEX seats_by_booking ON seats (booking);

INSERT INTO seats (flight_id, owner, traveller_key, repeat, booking)
SELECT flight_id, owner, key(name.value),
    row_number() OVER (PARTITION BY flight_id, owner, key(name.value) ORDER BY bookings.rowid) - 1,
    booking
FROM held_seats JOIN bookings ON reference = booking, json_each(passengers) AS name;

DROP TABLE held_seats;
ALTER TABLE bookings DROP COLUMN form_key;

ALTER TABLE users ADD COLUMN name_key TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN repeat INTEGER NOT NULL DEFAULT 0;
UPDATE users SET name_key = caseless(name);
UPDATE users SET repeat = (
    SELECT count(*) FROM users AS older WHERE older.name_key = users.name_key AND older.rowid < users.rowid
);
CREATE UNIQUE INDEX users_by_name_key ON users (name_key, repeat);
