package workerd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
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
			size, _, err := databasesSize(filepath.Join(r.folder.path, storageFolder, classKey(index, i)))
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
		size, free, _ := databasesSize(filepath.Join(store, simulators[D1].class))
		return size - free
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

// Database is one object's storage.
type Database struct {
	Class, ID string
	KeyValue  bool
	// Bytes leaves out the pages that are free, as Cloudflare's bill does.
	Bytes int64
}

// Databases lists those of the objects that hold anything. It reads files only.
func (r *Runtime) Databases() (all []Database) {
	// A database that is empty, or has been deleted, is one page.
	const emptyBytes = 4096
	for index, worker := range r.config.Workers {
		for i, namespace := range worker.Classes() {
			paths, _ := databasesIn(filepath.Join(r.folder.path, storageFolder, classKey(index, i)))
			for _, path := range paths {
				id, _, _ := strings.Cut(filepath.Base(path), ".")
				if size, free := measureDatabase(path); size-free > emptyBytes {
					all = append(all, Database{r.config.ClassLabel(index, namespace.Class), id, namespace.KeyValue, size - free})
				}
			}
		}
	}
	return all
}

func databasesIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		// metadata.sqlite is workerd's own list of alarms.
		if strings.HasSuffix(entry.Name(), ".sqlite") && entry.Name() != "metadata.sqlite" {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, nil
}

// databasesSize returns the size of a folder's databases, and how much of that is free pages.
func databasesSize(folder string) (size, free int64, err error) {
	paths, err := databasesIn(folder)
	for _, path := range paths {
		ownSize, ownFree := measureDatabase(path)
		size += ownSize
		free += ownFree
	}
	return size, free, err
}

// measureDatabase returns a database's size as of its last commit, and how much of that is free pages.
// The sizes of the files will not do: the database lags behind its write-ahead log, and the log holds a page once for
// each time that it was written. The layouts are those of https://sqlite.org/fileformat2.html.
func measureDatabase(path string) (size, free int64) {
	const pageSizeAt, freePagesAt, headerBytes = 16, 36, 100
	header := make([]byte, headerBytes)
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		size, _ = file.Seek(0, io.SeekEnd)
		_, _ = file.ReadAt(header, 0) // A new database's header is only in the log.
	}
	if logged := readLog(path+"-wal", header); logged > 0 {
		size = logged
	}
	pageBytes := int64(binary.BigEndian.Uint16(header[pageSizeAt:]))
	return size, pageBytes * int64(binary.BigEndian.Uint32(header[freePagesAt:]))
}

// readLog returns the database's size at the last commit in a write-ahead log, or 0 if it has none.
// It replaces header with the start of the newest first page that the log has.
func readLog(path string, header []byte) (size int64) {
	const logHeaderBytes, frameHeaderBytes = 32, 24
	log, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer log.Close()
	logHeader := make([]byte, logHeaderBytes)
	frame := make([]byte, frameHeaderBytes+len(header))
	if _, err := log.ReadAt(logHeader, 0); err != nil {
		return 0
	}
	pageBytes := int64(binary.BigEndian.Uint32(logHeader[8:]))
	salt := logHeader[16:24]
	for offset := int64(logHeaderBytes); ; offset += frameHeaderBytes + pageBytes {
		if _, err := log.ReadAt(frame, offset); err != nil || !bytes.Equal(frame[8:16], salt) {
			return size
		}
		if binary.BigEndian.Uint32(frame) == 1 {
			copy(header, frame[frameHeaderBytes:])
		}
		if pagesAfterCommit := int64(binary.BigEndian.Uint32(frame[4:])); pagesAfterCommit > 0 {
			size = pagesAfterCommit * pageBytes
		}
	}
}
