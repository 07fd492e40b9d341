// Package workerd fetches and runs Cloudflare's open-source Workers runtime.
// It listens on loopback only and never outlives the program that started it.
package workerd

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Version is the release of workerd that is fetched.
const Version = "1.20261211.1"

const (
	overrideVariable = "ROOMSCOPE_WORKERD"
	cacheVariable    = "ROOMSCOPE_CACHE"
	checksumFile     = "checksum"
)

// release is the npm package that holds workerd for one platform.
type release struct {
	platform  string
	integrity string
}

var releases = map[string]release{
	"linux/amd64":   {"linux-64", "sha512-yKgtx8aOxOEKI1M0Oiisq7Yt2EkW6sDOnrATwPi5O+Qo19rPLLLxEEz+8FC8taWOHgjdNbM+QoC1pXtE0TYjYA=="},
	"linux/arm64":   {"linux-arm64", "sha512-drxdKW9jzxRBLEnBkgXoGzDsM/sUQsgyjMtp3IOQzqepqGi4MdHq8Q36kC0Cjfc3NzW7AfpV2C2upUD4n2PrBg=="},
	"darwin/amd64":  {"darwin-64", "sha512-GudjtwLsONqO+yhSXbY2mE+NbEVya7GOAT7rb5sDpliBLXjiruCmprHRRypoJ3xWQGR04Jl4RiDle9eUkHAgag=="},
	"darwin/arm64":  {"darwin-arm64", "sha512-DPOh6GJptWrSZSxU2UY+zHK0trurvHgEzX3eGpUow9lRtJTtwXINMCxeOra1M2Pt5RZx6QL5VtGnASoQNRfXyQ=="},
	"windows/amd64": {"windows-64", "sha512-fudEUQ0WzKRhu7ngR/jWbSUZXFSOpxyFr5UYuR7Y7vvuV3r334EOhmoU6VBcVSufmZH7zSFIs0pNYQ6jHhMhWg=="},
}

// Binary returns the path of workerd: the one that ROOMSCOPE_WORKERD names, or
// else the pinned release, which is downloaded into the cache on first use.
func Binary(ctx context.Context) (string, error) {
	return BinaryWithProgress(ctx, nil)
}

// BinaryWithProgress is Binary, and gives progress a line for the user just
// before a download begins. A nil progress is allowed.
func BinaryWithProgress(ctx context.Context, progress func(message string)) (string, error) {
	if path := os.Getenv(overrideVariable); path != "" {
		return checkOverride(ctx, path)
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	pinned, ok := releases[platform]
	if !ok {
		return "", fmt.Errorf("workerd is not published for %s; build it and set %s to its path", platform, overrideVariable)
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", fmt.Errorf("no cache folder for workerd: %w; set %s to a writable folder", err, cacheVariable)
	}
	return pinned.install(ctx, cache, progress)
}

func checkOverride(ctx context.Context, name string) (string, error) {
	const cure = "point it at a workerd binary, or unset it to have one fetched"
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be run: %w; %s", overrideVariable, err, cure)
	}
	askCtx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	ask := exec.CommandContext(askCtx, path, "--version")
	ask.WaitDelay = time.Second
	version, err := ask.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil || !strings.HasPrefix(string(version), "workerd ") {
		return "", fmt.Errorf("%s names %s, which does not answer --version as workerd does; %s", overrideVariable, path, cure)
	}
	return path, nil
}

func cacheFolder() (string, error) {
	cache := os.Getenv(cacheVariable)
	if cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		cache = filepath.Join(userCache, "roomscope")
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(cache)
}

func (r release) install(ctx context.Context, cache string, progress func(string)) (string, error) {
	folder := filepath.Join(cache, "workerd-"+Version+"-"+r.platform)
	if exists(folder) {
		return checkInstalled(folder)
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", fmt.Errorf("workerd's cache cannot be written: %w; set %s to a writable folder", err, cacheVariable)
	}
	defer lock.Close()
	if !exists(folder) {
		if err := r.download(ctx, folder, progress); err != nil {
			return "", err
		}
	}
	return checkInstalled(folder)
}

func checkInstalled(folder string) (string, error) {
	path := filepath.Join(folder, binaryName())
	want, wantErr := os.ReadFile(filepath.Join(folder, checksumFile))
	got, gotErr := checksum(path)
	_, runErr := exec.LookPath(path)
	if wantErr != nil || gotErr != nil || runErr != nil || got != string(want) {
		return "", fmt.Errorf("the cached workerd is damaged; delete the folder %s and run again", folder)
	}
	return path, nil
}

// checksum guards against accidents only, and is quick enough for every start.
func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	return fmt.Sprintf("%d bytes, crc32 %08x\n", size, sum.Sum32()), err
}

func binaryName() string {
	if runtime.GOOS == "windows" {
		return "workerd.exe"
	}
	return "workerd"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Describe names the workerd in use, for a saved run.
func Describe() string {
	if os.Getenv(overrideVariable) != "" {
		return "(from " + overrideVariable + ")"
	}
	return Version
}
