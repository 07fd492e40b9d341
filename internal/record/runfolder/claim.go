// Package runfolder looks after the folder that a run is saved in: one run uses it at a time, only Roomscope's own
// files are ever replaced, and a run that could not be written whole is never a pass.
package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockFile = ".roomscope.lock"

// Claim takes a folder for one run, until release is called or the process dies. It fails if the folder is in use,
// cannot be written, or holds a file of the user's that the run would replace. It leaves any earlier run as it is.
func Claim(dir string) (release func(), err error) {
	unmake, err := makeFolder(dir)
	if err != nil {
		return nil, cannotSave(dir, err)
	}
	unlock, err := lock(dir)
	if err != nil {
		unmake()
		return nil, err
	}
	release = func() {
		unlock()
		unmake()
	}
	if err := CheckWritable(dir); err != nil {
		release()
		return nil, cannotSave(dir, err)
	}
	if err := checkOurs(dir); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func cannotSave(dir string, cause error) error {
	return fmt.Errorf("cannot save the run in %s: %w; name another folder with --out", dir, cause)
}

func lock(dir string) (unlock func(), err error) {
	file := flock.New(filepath.Join(dir, lockFile))
	locked, err := file.TryLock()
	if err != nil {
		return nil, cannotSave(dir, err)
	}
	if !locked || wasRemoved(file) {
		_ = file.Close()
		return nil, fmt.Errorf("another run is using %s; wait for it to end, or name another folder with --out", dir)
	}
	return func() {
		_ = os.Remove(file.Path())
		_ = file.Close()
	}, nil
}

// wasRemoved reports whether the lock is on a file that its last holder has just removed, and so keeps nobody out.
func wasRemoved(file *flock.Flock) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Path())
	return heldErr != nil || namedErr != nil || !os.SameFile(held, named)
}

// makeFolder makes dir if it is missing. unmake then removes it again, unless something has been put in it.
func makeFolder(dir string) (unmake func(), err error) {
	_, err = os.Stat(dir)
	missing := errors.Is(err, fs.ErrNotExist)
	return func() {
		if missing {
			_ = os.Remove(dir)
		}
	}, os.MkdirAll(dir, 0o755)
}

// CheckWritable fails if no file can be written in a folder. It leaves no empty folder of that name behind.
func CheckWritable(dir string) error {
	unmake, err := makeFolder(dir)
	if err != nil {
		return err
	}
	defer unmake()
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	// An empty file fits on a full disk.
	_, err = probe.WriteString("probe")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}
