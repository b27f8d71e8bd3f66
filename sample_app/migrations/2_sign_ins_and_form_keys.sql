-- A session cookie works only while its row is here, so signing out also ends copies of it.
CREATE TABLE sign_ins (
    user TEXT NOT NULL REFERENCES users,
    token TEXT NOT NULL,
    PRIMARY KEY (user, token)
);

-- Cookies from before this table have no token. These rows keep their owners signed in.
INSERT INTO sign_ins (user, token) SELECT id, '' FROM users;

-- Identifies the form that a person booked with. It is NULL for an agent's booking.
ALTER TABLE bookings ADD COLUMN form_key TEXT;
