package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Entry names a stored day. A date may be stored under several scopes, which overlap.
type Entry struct {
	Date  time.Time
	Scope string
	Final bool
	Rooms int

	id int64
}

// Entries lists an account's days, in order.
func (f *File) Entries(account string) ([]Entry, error) {
	rows, err := f.db.Query(`SELECT id, unixepoch(date), scope, final, (SELECT count(*) FROM rooms WHERE day = id)
		FROM days WHERE account = ? ORDER BY date, scope`, account)
	if err != nil {
		return nil, f.wrap(err)
	}
	defer rows.Close()
	var entries []Entry
	for rows.Next() {
		var entry Entry
		var unix int64
		if err := rows.Scan(&entry.id, &unix, &entry.Scope, &entry.Final, &entry.Rooms); err != nil {
			return nil, f.wrap(err)
		}
		entry.Date = time.Unix(unix, 0).UTC()
		entries = append(entries, entry)
	}
	return entries, f.wrap(rows.Err())
}

// Load reads a day.
func (f *File) Load(entry Entry) (*Day, error) {
	day := &Day{Date: entry.Date}
	return day, f.wrap(f.load(entry.id, day))
}

// LoadShared reads a day without its rooms.
func (f *File) LoadShared(entry Entry) (*Day, error) {
	day := &Day{Date: entry.Date}
	return day, f.wrap(f.loadShared(entry.id, day))
}

// StoreShared replaces the part of a stored day that belongs to no room.
func (f *File) StoreShared(entry Entry, shared Shared) error {
	text, err := json.Marshal(shared)
	if err == nil {
		_, err = f.db.Exec(`UPDATE days SET shared = ? WHERE id = ?`, string(text), entry.id)
	}
	return f.wrap(err)
}

func (f *File) loadShared(id int64, day *Day) error {
	var shared []byte
	if err := f.db.QueryRow(`SELECT final, shared FROM days WHERE id = ?`, id).Scan(&day.Final, &shared); err != nil {
		return err
	}
	return json.Unmarshal(shared, &day.Shared)
}

func (f *File) load(id int64, day *Day) error {
	if err := f.loadShared(id, day); err != nil {
		return err
	}
	rows, err := f.db.Query(`SELECT * FROM rooms WHERE day = ?`, id)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		room := &RoomDay{}
		if err := rows.Scan(append([]any{&id}, room.columns()...)...); err != nil {
			return err
		}
		day.Rooms = append(day.Rooms, room)
	}
	return rows.Err()
}

// Store writes all of a day or none of it, in place of the same account, scope and date.
func (f *File) Store(account, scope string, day *Day) error {
	shared, err := json.Marshal(day.Shared)
	if err != nil {
		return f.wrap(err)
	}
	return f.wrap(f.atomically(func(tx *sql.Tx) error {
		var id int64
		if err := tx.QueryRow(`INSERT INTO days (account, scope, date, final, shared) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET final = excluded.final, shared = excluded.shared RETURNING id`,
			account, scope, day.Date.Format(time.DateOnly), day.Final, string(shared)).Scan(&id); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM rooms WHERE day = ?`, id); err != nil {
			return err
		}
		insert, err := tx.Prepare(`INSERT INTO rooms VALUES (?` + strings.Repeat(", ?", len(new(RoomDay).columns())) + `)`)
		if err != nil {
			return err
		}
		for _, room := range day.Rooms {
			if _, err = insert.Exec(append([]any{id}, room.columns()...)...); err != nil {
				break
			}
		}
		return errors.Join(err, insert.Close())
	}))
}
