-- A database that the sample wrote at commit 14feee3, dumped with sqlite3's iterdump.
BEGIN TRANSACTION;
CREATE TABLE assistance_requests (
    reference TEXT PRIMARY KEY,
    passenger TEXT NOT NULL,
    flight_number TEXT NOT NULL,
    date TEXT NOT NULL,
    need TEXT NOT NULL,
    details TEXT NOT NULL
);
INSERT INTO "assistance_requests" VALUES('CH8RWFUV','Passenger One','zz 999','2027-03-15','other','One line.
Another; with a semicolon.');
INSERT INTO "assistance_requests" VALUES('LWJN6CH5','Passenger One','zz 999','2027-03-15','other','One line.
Another; with a semicolon.');
CREATE TABLE bookings (
    reference TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users,
    offer_id TEXT NOT NULL,
    itinerary TEXT NOT NULL,  -- a JSON list
    passengers TEXT NOT NULL,  -- a JSON list
    total_usd INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'confirmed' CHECK (status IN ('confirmed', 'cancelled'))
);
INSERT INTO "bookings" VALUES('NGHFQFYC','e5b775b03aeb7b9a542b8615f882fc4a','MG480-LGA-MIA-20270315_MG281-MIA-LGA-20270322','["Marigold MG480, New York (LGA) to Miami (MIA), Mon 15 Mar 2027 at 21:10", "Marigold MG281, Miami (MIA) to New York (LGA), Mon 22 Mar 2027 at 21:00"]','["\u4e58\u5ba2\u4e00", "Passenger O''Two"]',582,'confirmed');
INSERT INTO "bookings" VALUES('WZ7Y35BY','e5b775b03aeb7b9a542b8615f882fc4a','MG480-LGA-MIA-20270315_MG246-MIA-LGA-20270322','["Marigold MG480, New York (LGA) to Miami (MIA), Mon 15 Mar 2027 at 21:10", "Marigold MG246, Miami (MIA) to New York (LGA), Mon 22 Mar 2027 at 07:25"]','["\u0645\u0633\u0627\u0641\u0631"]',320,'cancelled');
INSERT INTO "bookings" VALUES('WMEDQAFY','9f667d0d8dd3fe0004d94692023a2d85','TN173-LGA-MIA-20270315_TN864-MIA-LGA-20270322','["Tern Lines TN173, New York (LGA) to Miami (MIA), Mon 15 Mar 2027 at 21:10", "Tern Lines TN864, Miami (MIA) to New York (LGA), Mon 22 Mar 2027 at 19:30"]','["Passenger One"]',320,'confirmed');
INSERT INTO "bookings" VALUES('SHCQT9KC','9f667d0d8dd3fe0004d94692023a2d85','TN173-LGA-MIA-20270315_TN864-MIA-LGA-20270322','["Tern Lines TN173, New York (LGA) to Miami (MIA), Mon 15 Mar 2027 at 21:10", "Tern Lines TN864, Miami (MIA) to New York (LGA), Mon 22 Mar 2027 at 19:30"]','["Passenger One"]',320,'confirmed');
CREATE TABLE held_seats (
    flight_id TEXT NOT NULL,
    booking TEXT NOT NULL REFERENCES bookings,
    seats INTEGER NOT NULL,
    PRIMARY KEY (flight_id, booking)
);
INSERT INTO "held_seats" VALUES('MG480-LGA-MIA-20270315','NGHFQFYC',2);
INSERT INTO "held_seats" VALUES('MG281-MIA-LGA-20270322','NGHFQFYC',2);
INSERT INTO "held_seats" VALUES('TN173-LGA-MIA-20270315','WMEDQAFY',1);
INSERT INTO "held_seats" VALUES('TN864-MIA-LGA-20270322','WMEDQAFY',1);
INSERT INTO "held_seats" VALUES('TN173-LGA-MIA-20270315','SHCQT9KC',1);
INSERT INTO "held_seats" VALUES('TN864-MIA-LGA-20270322','SHCQT9KC',1);
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);
INSERT INTO "users" VALUES('9f667d0d8dd3fe0004d94692023a2d85','demo','scrypt:32768:8:1$5zEAKEsfnHxO40a6$2841464dacb99401670f7a3e375caa6c4a8cca73200909679883579ac617516eba8ae63f989fd114baf1a71ff237ad3716c6c6dc91fe8edd5987c9d622efc3b8');
INSERT INTO "users" VALUES('e5b775b03aeb7b9a542b8615f882fc4a','旅行者','scrypt:32768:8:1$oAUjotngGUxD7Kp7$02ca7f8123f949a7ff3b1e6881e52742c5abdc4747002c3cb58e1b09e16018e11b9bddf2028186edb4271d7f197d777450c5adee15673ccfc93e001535b423aa');
CREATE INDEX bookings_by_owner ON bookings (owner);
COMMIT;
PRAGMA user_version = 1;
