package workerd

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // The driver, which needs no cgo.
)

// Expiring is a value in KV that has a time to go.
type Expiring struct {
	At    time.Time
	Bytes int64
}

// ExpiringValues lists those that HeldBytes counts. The simulator keeps a value past its time, until it is asked for.
// It reads files only.
func (r *Runtime) ExpiringValues() (values []Expiring, err error) {
	if !r.config.Platform.uses(KV) {
		return nil, nil
	}
	store := filepath.Join(r.folder.path, simulators[KV].store())
	databases, err := databasesIn(filepath.Join(store, simulators[KV].class))
	if err != nil {
		return nil, err
	}
	expiries := map[string]time.Time{}
	for _, database := range databases {
		if err := r.readExpiries(database, expiries); err != nil {
			return nil, err
		}
	}
	blobs, _ := fs.Glob(os.DirFS(store), "*/blobs/*")
	for _, blob := range blobs {
		at, expires := expiries[filepath.Base(blob)]
		if info, err := os.Stat(filepath.Join(store, blob)); expires && err == nil {
			values = append(values, Expiring{at, info.Size()})
		}
	}
	return values, nil
}

// readExpiries adds a namespace's to expiries, by the name of the value's file.
// It opens a copy of the database, since a lock on the real one could fail the simulator.
func (r *Runtime) readExpiries(database string, expiries map[string]time.Time) error {
	folder, err := os.MkdirTemp(r.folder.path, "copy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	copied := filepath.Join(folder, "kv.sqlite")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(database + suffix)
		if err == nil {
			err = os.WriteFile(copied+suffix, content, 0o600)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	db, err := sql.Open("sqlite", copied)
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.Query("SELECT blob_id, expiration FROM _mf_entries WHERE expiration IS NOT NULL")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var blob string
		var ms float64
		if err := rows.Scan(&blob, &ms); err != nil {
			return err
		}
		expiries[blob] = time.UnixMilli(int64(ms))
	}
	return rows.Err()
}
