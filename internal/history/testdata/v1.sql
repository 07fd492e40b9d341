-- A history of schema version 1, which every later Roomscope must read. Never change it.
PRAGMA application_id = 1382896483;
PRAGMA user_version = 1;
CREATE TABLE days (
  id INTEGER PRIMARY KEY,
  account TEXT NOT NULL,
  scope TEXT NOT NULL,
  date TEXT NOT NULL,
  final INTEGER NOT NULL,
  shared TEXT NOT NULL,
  UNIQUE (account, date, scope)
) STRICT;

CREATE TABLE rooms (
  day INTEGER NOT NULL REFERENCES days (id),
  namespace_id TEXT NOT NULL,
  object_id TEXT NOT NULL,
  name TEXT NOT NULL,
  awake_seconds REAL NOT NULL,
  gb_seconds REAL NOT NULL,
  cpu_seconds REAL NOT NULL,
  requests REAL NOT NULL,
  alarms REAL NOT NULL,
  hibernated_messages REAL NOT NULL,
  accepted_messages REAL NOT NULL,
  messages_out REAL NOT NULL,
  rows_read REAL NOT NULL,
  rows_written REAL NOT NULL,
  kv_read_units REAL NOT NULL,
  kv_write_units REAL NOT NULL,
  kv_deletes REAL NOT NULL,
  most_connections INTEGER NOT NULL,
  sampled INTEGER NOT NULL,
  spans_read INTEGER NOT NULL,
  alone_seconds REAL NOT NULL,
  alone_rows_written REAL NOT NULL,
  longest_alone_seconds REAL NOT NULL,
  first_alone_start INTEGER NOT NULL,
  first_alone_end INTEGER NOT NULL,
  first_alone_seconds REAL NOT NULL,
  last_alone_start INTEGER NOT NULL,
  last_alone_end INTEGER NOT NULL,
  last_alone_seconds REAL NOT NULL,
  PRIMARY KEY (day, namespace_id, object_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sends (
  period TEXT NOT NULL,
  recipient TEXT NOT NULL,
  sent_at TEXT NOT NULL,
  PRIMARY KEY (period, recipient)
) STRICT;

INSERT INTO days VALUES (1, 'acct', 'Worker game', '2026-11-10', 1,
  '{"namespaces":{"ns":{"worker":"game","class":"Room","keyValue":true,"storedBytes":4096}},"workers":{"game":{"requests":8,"cpuMs":9}},"kvStoredBytes":7,"missing":["stored"]}');
INSERT INTO rooms VALUES (1, 'ns', 'o', 'arena', 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 1, 0, 15, 16, 17, 18, 19, 20, 21, 22, 23);
INSERT INTO sends VALUES ('2026-10', 'a@example.com', '2026-11-01T06:00:00Z');
