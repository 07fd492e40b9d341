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
	"slices"
	"strings"
	"time"
)

// download makes folder appear whole or not at all. The caller holds its lock.
// npm does the fetching, so that the user's own registry settings apply.
func (p npmPackage) download(ctx context.Context, folder string, progress func(string)) error {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return fmt.Errorf("%s is fetched with npm, which is not on the PATH; install Node.js%s", p.title, p.alternative)
	}
	if progress != nil {
		progress(fmt.Sprintf("Fetching %s %s with npm (about %s, once)", p.title, p.version, p.size))
	}
	staging := folder + ".partial"
	unpacked := filepath.Join(staging, "unpacked")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(unpacked, 0o755)); err != nil {
		return unwritableCache(err)
	}
	defer os.RemoveAll(staging)

	archive, err := p.pack(ctx, npm, staging)
	if err != nil {
		return err
	}
	if got, err := integrityOf(archive); err != nil || got != p.integrity {
		return fmt.Errorf("the download of %s is damaged: it does not match its pinned hash; "+
			"run `npm cache verify`, check npm's registry setting and try again", p.title)
	}
	if err := p.unpack(archive, unpacked); err != nil {
		return fmt.Errorf("%s cannot be unpacked: %w; free 250 MB there, or set %s to another folder",
			p.title, err, cacheVariable)
	}
	return os.Rename(unpacked, folder)
}

func (p npmPackage) pack(ctx context.Context, npm, staging string) (string, error) {
	name := p.name + "@" + p.version
	pack := exec.CommandContext(ctx, npm, "pack", name,
		"--ignore-scripts", "--loglevel=error", "--fetch-retries=0", "--pack-destination", staging)
	pack.Dir = staging
	pack.WaitDelay = time.Second
	output, err := pack.CombinedOutput()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return "", fmt.Errorf("npm could not fetch %s (%w); check the network and npm's registry setting%s\n%s",
			name, err, p.alternative, strings.Join(lines[:min(len(lines), 4)], "\n"))
	}
	flatName := strings.NewReplacer("@", "", "/", "-").Replace(p.name)
	return filepath.Join(staging, flatName+"-"+p.version+".tgz"), nil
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

func (p npmPackage) unpack(archive, folder string) error {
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
	for missing := len(p.files); missing > 0; {
		entry, err := entries.Next()
		if err != nil {
			return fmt.Errorf("the package lacks a file: %w", err)
		}
		if name, under := strings.CutPrefix(entry.Name, p.root); under && slices.Contains(p.files, name) {
			if err := p.save(entries, filepath.Join(folder, name)); err != nil {
				return err
			}
			missing--
		}
	}
	sums, err := p.checksums(folder)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, checksumFile), []byte(sums), 0o644)
}

func (p npmPackage) save(content io.Reader, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, p.mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
