package workerd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/shirou/gopsutil/v4/disk"
)

const (
	folderPrefix = "roomscope-workerd-"
	ownerFile    = "owner.lock"
	// memoryFolder is Linux's file system in memory.
	memoryFolder = "/dev/shm"
)

// workFolder holds one runtime's code and storage. The system releases its lock
// however the owner dies, which is how an abandoned folder is recognised.
type workFolder struct {
	path  string
	owner *flock.Flock
}

func newWorkFolder(config Config) (*workFolder, error) {
	parent := os.TempDir()
	if config.InMemory && hasRoom(memoryFolder) {
		parent = memoryFolder
	}
	sweepAbandonedFolders(parent)
	path, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return nil, err
	}
	folder := &workFolder{path: path, owner: flock.New(filepath.Join(path, ownerFile))}
	if err = folder.owner.Lock(); err == nil {
		err = config.writeTo(path)
	}
	if err != nil {
		return nil, errors.Join(err, folder.remove())
	}
	return folder, nil
}

// hasRoom is false for the 64 MB that a container has there.
func hasRoom(folder string) bool {
	const enoughBytes = 2 << 30
	usage, err := disk.Usage(folder)
	return err == nil && usage.Free >= enoughBytes
}

func (f *workFolder) remove() error {
	// Without its config no sweep will join in once the lock is released.
	_ = os.Remove(filepath.Join(f.path, configFile))
	return errors.Join(f.owner.Close(), os.RemoveAll(f.path))
}

// sweepAbandonedFolders is best effort: what it misses, a later start finds.
func sweepAbandonedFolders(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		// A folder without a config may be one whose owner has yet to lock it.
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) || !exists(filepath.Join(path, configFile)) {
			continue
		}
		owner := flock.New(filepath.Join(path, ownerFile), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = (&workFolder{path: path, owner: owner}).remove()
		}
	}
}
