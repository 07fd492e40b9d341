//go:build unix

package workerd

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

const fakeBinary = "#!/bin/sh\necho workerd fake\n"

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func fakeNpm(t *testing.T, script string) {
	t.Helper()
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "npm"), "#!/bin/sh\n"+script)
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
}

// fakeRelease puts an npm on the PATH that delivers a tiny package.
func fakeRelease(t *testing.T) release {
	t.Helper()
	var archive bytes.Buffer
	deflated := gzip.NewWriter(&archive)
	entries := tar.NewWriter(deflated)
	headerErr := entries.WriteHeader(&tar.Header{Name: "package/bin/workerd", Size: int64(len(fakeBinary))})
	_, writeErr := entries.Write([]byte(fakeBinary))
	path := filepath.Join(t.TempDir(), "cloudflare-workerd-fake-"+Version+".tgz")
	closeErr := errors.Join(entries.Close(), deflated.Close())
	writeFile(t, path, archive.String())
	integrity, err := integrityOf(path)
	if err := errors.Join(headerErr, writeErr, closeErr, err); err != nil {
		t.Fatal(err)
	}
	fakeNpm(t, "cp '"+path+"' .")
	return release{platform: "fake", integrity: integrity}
}

func TestManyInstallsDownloadOnce(t *testing.T) {
	fake, cache := fakeRelease(t), t.TempDir()
	var downloads atomic.Int32
	var installs sync.WaitGroup
	for range 6 {
		installs.Go(func() {
			path, err := fake.install(t.Context(), cache, func(string) { downloads.Add(1) })
			if content, _ := os.ReadFile(path); err != nil || string(content) != fakeBinary {
				t.Errorf("installed %q, %v", content, err)
			}
		})
	}
	installs.Wait()
	if got := downloads.Load(); got != 1 {
		t.Errorf("downloaded %d times", got)
	}
}

func TestADamagedDownloadIsNotKept(t *testing.T) {
	fake, cache := fakeRelease(t), t.TempDir()
	_, err := release{platform: fake.platform, integrity: "sha512-other"}.install(t.Context(), cache, nil)
	wantError(t, err, "download of workerd is damaged", "npm cache verify")
	if kept, _ := filepath.Glob(filepath.Join(cache, "*", "*")); len(kept) > 0 {
		t.Errorf("kept %v", kept)
	}
}

func TestADamagedCacheNamesTheFolderToDelete(t *testing.T) {
	fake, cache := fakeRelease(t), t.TempDir()
	path, err := fake.install(t.Context(), cache, nil)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, "?"+fakeBinary[1:])
	_, err = fake.install(t.Context(), cache, nil)
	wantError(t, err, "damaged", "delete the folder "+filepath.Dir(path))
}

func TestNpmTroubleSaysWhatToDo(t *testing.T) {
	t.Setenv(overrideVariable, "")
	t.Setenv(cacheVariable, t.TempDir())
	t.Setenv("PATH", t.TempDir())
	_, err := Binary(t.Context())
	wantError(t, err, "npm, which is not on the PATH", overrideVariable)

	fakeNpm(t, "echo npm error code E404; exit 1")
	_, err = Binary(t.Context())
	wantError(t, err, "could not fetch", "E404", "registry setting")
}

func TestOverride(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine")
	t.Setenv(overrideVariable, path)
	_, err := Binary(t.Context())
	wantError(t, err, overrideVariable, path, "unset it")

	writeFile(t, path, "#!/bin/sh\necho something else\n")
	_, err = Binary(t.Context())
	wantError(t, err, "does not answer --version", "unset it")

	writeFile(t, path, fakeBinary)
	if got, err := Binary(t.Context()); got != path || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
