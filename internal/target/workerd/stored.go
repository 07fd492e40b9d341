package workerd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StoredBytes returns, by class, the size of its objects' databases, free pages
// included. It reads files only, so it wakes no room. Call it before Close.
func (r *Runtime) StoredBytes() (map[string]int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errClosed
	}
	stored := map[string]int64{}
	for index, worker := range r.config.Workers {
		for i, namespace := range worker.Classes() {
			class := r.config.ClassLabel(index, namespace.Class)
			size, err := databasesSize(filepath.Join(r.folder.path, storageFolder, classKey(index, i)))
			if err != nil {
				return nil, fmt.Errorf("storage of %s: %w", class, err)
			}
			stored[class] = size
		}
	}
	return stored, nil
}

// HeldBytes returns the size of all D1 databases, or of all the values in KV or R2. It reads files only.
func (r *Runtime) HeldBytes(kind BindingKind) (total int64) {
	if !r.config.Platform.uses(kind) {
		return 0
	}
	store := filepath.Join(r.folder.path, simulators[kind].store())
	if kind == D1 {
		total, _ = databasesSize(filepath.Join(store, simulators[D1].class))
		return total
	}
	// Each value is a file, and one that is replaced may be deleted at any moment.
	values, _ := fs.Glob(os.DirFS(store), "*/blobs/*")
	for _, value := range values {
		if info, err := os.Stat(filepath.Join(store, value)); err == nil {
			total += info.Size()
		}
	}
	return total
}

func databasesSize(folder string) (int64, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	var total int64
	for _, entry := range entries {
		// metadata.sqlite is workerd's own list of alarms.
		if !strings.HasSuffix(entry.Name(), ".sqlite") || entry.Name() == "metadata.sqlite" {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if size, logged := sizeInLog(path + "-wal"); logged {
			total += size
		} else if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total, nil
}

// sizeInLog returns the database's size as of the last commit in its
// write-ahead log. The sizes of the files will not do: the database lags behind,
// and the log holds a page once for each time that it was written.
// The layout is that of https://sqlite.org/fileformat2.html#walformat.
func sizeInLog(path string) (size int64, logged bool) {
	const logHeaderBytes, frameHeaderBytes = 32, 24
	log, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer log.Close()
	header, frame := make([]byte, logHeaderBytes), make([]byte, frameHeaderBytes)
	if _, err := log.ReadAt(header, 0); err != nil {
		return 0, false
	}
	pageBytes, salt := int64(binary.BigEndian.Uint32(header[8:])), header[16:24]
	for offset := int64(logHeaderBytes); ; offset += frameHeaderBytes + pageBytes {
		if _, err := log.ReadAt(frame, offset); err != nil || !bytes.Equal(frame[8:16], salt) {
			return size, size > 0
		}
		if pagesAfterCommit := int64(binary.BigEndian.Uint32(frame[4:])); pagesAfterCommit > 0 {
			size = pagesAfterCommit * pageBytes
		}
	}
}
