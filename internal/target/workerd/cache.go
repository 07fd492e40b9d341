package workerd

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	cacheVariable = "ROOMSCOPE_CACHE"
	checksumFile  = "checksum"
)

// npmPackage is one release of a package, of which some files are kept in the user's cache.
type npmPackage struct {
	name, version, integrity string
	// title, size and alternative are for messages. alternative ends a cure, and may be empty.
	title, size, alternative string
	// folder is its name in the cache.
	folder string
	// files are those that are kept. They lie under root in the archive.
	root  string
	files []string
	mode  fs.FileMode
}

func cacheFolder() (string, error) {
	cache := os.Getenv(cacheVariable)
	if cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", unwritableCache(err)
		}
		cache = filepath.Join(userCache, "roomscope")
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", unwritableCache(err)
	}
	return filepath.Abs(cache)
}

func unwritableCache(cause error) error {
	return fmt.Errorf("the cache folder cannot be written: %w; set %s to a writable folder", cause, cacheVariable)
}

// install returns the folder that holds the package's files, and downloads them on first use.
func (p npmPackage) install(ctx context.Context, cache string, progress func(string)) (string, error) {
	folder := filepath.Join(cache, p.folder)
	if exists(folder) {
		return folder, p.check(folder)
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", unwritableCache(err)
	}
	defer lock.Close()
	if !exists(folder) {
		if err := p.download(ctx, folder, progress); err != nil {
			return "", err
		}
	}
	return folder, p.check(folder)
}

func (p npmPackage) check(folder string) error {
	want, wantErr := os.ReadFile(filepath.Join(folder, checksumFile))
	got, gotErr := p.checksums(folder)
	if wantErr != nil || gotErr != nil || got != string(want) {
		return p.damaged(folder)
	}
	return nil
}

func (p npmPackage) damaged(folder string) error {
	return fmt.Errorf("the cached %s is damaged; delete the folder %s and run again", p.title, folder)
}

// checksums has a line for each file. It guards against accidents only, and is quick enough for every start.
func (p npmPackage) checksums(folder string) (string, error) {
	var lines strings.Builder
	for _, name := range p.files {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			return "", err
		}
		sum := crc32.NewIEEE()
		size, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "%d bytes, crc32 %08x\n", size, sum.Sum32())
	}
	return lines.String(), nil
}
