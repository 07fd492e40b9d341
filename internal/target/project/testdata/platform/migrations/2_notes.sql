CREATE TABLE notes (text TEXT); -- A comment; with a semicolon.
