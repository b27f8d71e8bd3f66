-- A database that the sample wrote at commit a96d130, dumped with sqlite3's iterdump.
BEGIN TRANSACTION;
CREATE TABLE assistance_requests (
    reference TEXT PRIMARY KEY,
    passenger TEXT NOT NULL,
    flight_number TEXT NOT NULL,
    date TEXT NOT NULL,
    need TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE TABLE bookings (
    reference TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users,
    offer_id TEXT NOT NULL,
    itinerary TEXT NOT NULL,  -- a JSON list
    passengers TEXT NOT NULL,  -- a JSON list
    total_usd INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'confirmed' CHECK (status IN ('confirmed', 'cancelled'))
, form_key TEXT);
INSERT INTO "bookings" VALUES('AGQGRBGD','50cf0e4ac644c8de551b8af26bd65e36','QL711-PEK-SHA-20270315','["Quill Airways QL711, Beijing (PEK) to Shanghai (SHA), Mon 15 Mar 2027 at 14:25"]','["passenger one"]',110,'confirmed','key-one');
INSERT INTO "bookings" VALUES('4M4MGXJW','50cf0e4ac644c8de551b8af26bd65e36','QL711-PEK-SHA-20270315','["Quill Airways QL711, Beijing (PEK) to Shanghai (SHA), Mon 15 Mar 2027 at 14:25"]','["Passenger One"]',110,'confirmed','key-one');
INSERT INTO "bookings" VALUES('N8F65SBL','50cf0e4ac644c8de551b8af26bd65e36','QL711-PEK-SHA-20270315','["Quill Airways QL711, Beijing (PEK) to Shanghai (SHA), Mon 15 Mar 2027 at 14:25"]','["Passenger Two", "Passenger Two"]',220,'confirmed',NULL);
INSERT INTO "bookings" VALUES('P9GQAFKE','50cf0e4ac644c8de551b8af26bd65e36','QL711-PEK-SHA-20270315','["Quill Airways QL711, Beijing (PEK) to Shanghai (SHA), Mon 15 Mar 2027 at 14:25"]','["Passenger Three"]',110,'cancelled','key-two');
INSERT INTO "bookings" VALUES('LQPRJX6M','4da1401bcc9ae3b65f97a5db737cd132','QL711-PEK-SHA-20270315','["Quill Airways QL711, Beijing (PEK) to Shanghai (SHA), Mon 15 Mar 2027 at 14:25"]','["Passenger One"]',110,'confirmed','key-three');
CREATE TABLE held_seats (
    flight_id TEXT NOT NULL,
    booking TEXT NOT NULL REFERENCES bookings,
    seats INTEGER NOT NULL,
    PRIMARY KEY (flight_id, booking)
);
INSERT INTO "held_seats" VALUES('QL711-PEK-SHA-20270315','AGQGRBGD',1);
INSERT INTO "held_seats" VALUES('QL711-PEK-SHA-20270315','4M4MGXJW',1);
INSERT INTO "held_seats" VALUES('QL711-PEK-SHA-20270315','N8F65SBL',2);
INSERT INTO "held_seats" VALUES('QL711-PEK-SHA-20270315','LQPRJX6M',1);
CREATE TABLE sign_ins (
    user TEXT NOT NULL REFERENCES users,
    token TEXT NOT NULL,
    PRIMARY KEY (user, token)
);
INSERT INTO "sign_ins" VALUES('50cf0e4ac644c8de551b8af26bd65e36','d7dd9ddd251dd8a5967170d4f52bbfab');
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);
INSERT INTO "users" VALUES('ccfe5a08ab469468ac2c9fb5269928eb','demo','scrypt:32768:8:1$FAUz3s3RILsvI8Zh$0676b85d2f69c12f67468a735d1c6b96ef6df1a5bc2e5f3595c0cd1a4e64eb72564911d6a719ba3e48a6ada7ec8a1c6dccc28a299d07d6f00e11364e1af6f6c9');
INSERT INTO "users" VALUES('50cf0e4ac644c8de551b8af26bd65e36','Émile','scrypt:32768:8:1$LzYnzkG9p2veZ5oy$e0564b413010f243e14d0c41393839a804965e5d63f8a449b3c29ac6527c0bcf4d8b899b2793790d7d5c13516b0f9d76c3220427b5846ae035e9870696a91863');
INSERT INTO "users" VALUES('4da1401bcc9ae3b65f97a5db737cd132','émile','scrypt:32768:8:1$qSrGk1IApczbi5Kc$655f8cb8ed02e19b0cb8bbbc09d132d49484a0c9c7d6d195c0b432ce8eef7092acd9df21ee4e9d2040cf17a18a0307f737dbb5a884cd3915b8db01e9f22f0622');
CREATE INDEX bookings_by_owner ON bookings (owner);
COMMIT;
PRAGMA user_version = 2;
