package workerd

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// download makes folder appear whole or not at all. The caller holds its lock.
// npm does the fetching, so that the user's own registry settings apply.
func (r release) download(ctx context.Context, folder string, progress func(string)) error {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return fmt.Errorf("workerd is fetched with npm, which is not on the PATH; install Node.js, or set %s to a workerd binary", overrideVariable)
	}
	if progress != nil {
		progress("Fetching workerd " + Version + " with npm (about 50 MB, once)")
	}
	staging := folder + ".partial"
	unpacked := filepath.Join(staging, "unpacked")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(unpacked, 0o755)); err != nil {
		return fmt.Errorf("workerd's cache cannot be written: %w; set %s to a writable folder", err, cacheVariable)
	}
	defer os.RemoveAll(staging)

	archive, err := r.pack(ctx, npm, staging)
	if err != nil {
		return err
	}
	if got, err := integrityOf(archive); err != nil || got != r.integrity {
		return errors.New("the download of workerd is damaged: it does not match its pinned hash; run `npm cache verify`, check npm's registry setting and try again")
	}
	if err := unpack(archive, unpacked); err != nil {
		return fmt.Errorf("workerd cannot be unpacked: %w; free 250 MB there, or set %s to another folder", err, cacheVariable)
	}
	return os.Rename(unpacked, folder)
}

func (r release) pack(ctx context.Context, npm, staging string) (string, error) {
	name := "@cloudflare/workerd-" + r.platform + "@" + Version
	pack := exec.CommandContext(ctx, npm, "pack", name, "--ignore-scripts", "--loglevel=error", "--fetch-retries=0", "--pack-destination", staging)
	pack.Dir = staging
	pack.WaitDelay = time.Second
	output, err := pack.CombinedOutput()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return "", fmt.Errorf("npm could not fetch %s (%w); check the network and npm's registry setting, or set %s to a workerd binary\n%s",
			name, err, overrideVariable, strings.Join(lines[:min(len(lines), 4)], "\n"))
	}
	return filepath.Join(staging, "cloudflare-workerd-"+r.platform+"-"+Version+".tgz"), nil
}

func integrityOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha512.New()
	_, err = io.Copy(sum, file)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum.Sum(nil)), err
}

func unpack(archive, folder string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	inflated, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(inflated)
	for {
		entry, err := entries.Next()
		if err != nil {
			return fmt.Errorf("no binary in the package: %w", err)
		}
		if entry.Name == "package/bin/"+binaryName() {
			return saveBinary(entries, folder)
		}
	}
}

func saveBinary(content io.Reader, folder string) error {
	path := filepath.Join(folder, binaryName())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	sum, err := checksum(path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, checksumFile), []byte(sum), 0o644)
}
