// Package history keeps, in one SQLite file, the days that Cloudflare forgets and the reports that have been mailed.
package history

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // The driver, which needs no cgo.
)

const (
	schemaVersion = 1
	// applicationID is "RmSc", and tells our files from other SQLite files.
	applicationID = 0x526d5363
)

//go:embed schema.sql
var schema string

// File is an open history. Several processes may share one.
type File struct {
	db   *sql.DB
	path string
}

// Open opens the history at path, and makes it if there is none.
// A file that is not a history, or is from a newer Roomscope, is refused and left as it is.
func Open(path string) (*File, error) {
	file := &File{path: path}
	absolute, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(absolute), 0o755)
	}
	if err != nil {
		return nil, file.wrap(err)
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "_pragma=busy_timeout(30000)&_txlock=immediate",
	}
	if file.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, file.wrap(err)
	}
	if err := file.prepare(); err != nil {
		return nil, errors.Join(file.wrap(err), file.Close())
	}
	return file, nil
}

// Close closes the file.
func (f *File) Close() error { return f.wrap(f.db.Close()) }

func (f *File) prepare() error {
	if empty, err := inspect(f.db.QueryRow); err != nil || !empty {
		return err
	}
	return f.atomically(func(tx *sql.Tx) error {
		// Another process may have got here first.
		if empty, err := inspect(tx.QueryRow); err != nil || !empty {
			return err
		}
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", schema, applicationID, schemaVersion))
		return err
	})
}

func inspect(queryRow func(string, ...any) *sql.Row) (empty bool, err error) {
	var application, version, tables int
	err = queryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, fmt.Errorf("cannot be read as a Roomscope history (%w); name another file", err)
	case application == 0 && version == 0 && tables == 0:
		return true, nil
	case application != applicationID:
		return false, errors.New("is not a Roomscope history; name another file")
	case version > schemaVersion:
		return false, fmt.Errorf("has schema version %d, and this Roomscope knows only %d; use a newer Roomscope", version, schemaVersion)
	}
	return false, nil
}

func (f *File) atomically(change func(*sql.Tx) error) error {
	tx, err := f.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (f *File) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("history %s: %w", f.path, err)
}
