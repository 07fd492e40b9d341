// Package workerd fetches and runs Cloudflare's open-source Workers runtime.
// It listens on loopback only and never outlives the program that started it.
package workerd

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Version is the release of workerd that is fetched.
const Version = "1.20261211.1"

const overrideVariable = "ROOMSCOPE_WORKERD"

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
		return "", err
	}
	return pinned.install(ctx, cache, progress)
}

// NeedsFetching reports whether Binary would download workerd.
func NeedsFetching() bool {
	pinned, published := releases[runtime.GOOS+"/"+runtime.GOARCH]
	if !published || os.Getenv(overrideVariable) != "" {
		return false
	}
	cache, err := cacheFolder()
	return err == nil && !exists(filepath.Join(cache, pinned.npmPackage().folder))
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

func (r release) npmPackage() npmPackage {
	return npmPackage{
		name:        "@cloudflare/workerd-" + r.platform,
		version:     Version,
		integrity:   r.integrity,
		title:       "workerd",
		size:        "50 MB",
		alternative: ", or set " + overrideVariable + " to a workerd binary",
		folder:      "workerd-" + Version + "-" + r.platform,
		root:        "package/bin/",
		files:       []string{binaryName()},
		mode:        0o755,
	}
}

func (r release) install(ctx context.Context, cache string, progress func(string)) (string, error) {
	npm := r.npmPackage()
	folder, err := npm.install(ctx, cache, progress)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, binaryName())
	if _, err := exec.LookPath(path); err != nil {
		return "", npm.damaged(folder)
	}
	return path, nil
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
