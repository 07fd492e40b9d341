// Package profiles converts, summarises and compares profiles of rooms.
//
// Shares come from counts of samples. V8 hardly samples idle time, so weighting
// by its time deltas would charge each pause to whatever ran next.
package profiles

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes bounds a profile, before and after inflating.
const maxBytes = 128 << 20

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", maxBytes>>20)

// Read opens a pprof file, or a V8 .cpuprofile or .heapprofile, gzipped or not.
func Read(path string) (*profile.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	parsed, err := Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// Parse is Read for any source.
func Parse(r io.Reader) (*profile.Profile, error) {
	data, err := readBounded(r)
	if err == nil && bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		var inflated *gzip.Reader
		if inflated, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = readBounded(inflated)
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the profile is cut off")
	} else if err != nil {
		return nil, err
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return nil, errors.New("the profile is empty")
	case text[0] == '{':
		v8, err := ParseV8(text)
		if err != nil {
			return nil, err
		}
		return v8.Profile(), nil
	}
	parsed, err := profile.ParseUncompressed(data)
	if err == nil {
		err = parsed.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("not a pprof or V8 profile, or one that is cut off: %w", err)
	}
	if len(parsed.Sample) == 0 {
		return nil, errNoSamples
	}
	return parsed, nil
}

var errNoSamples = errors.New("the profile has no samples: nothing ran while it was taken")

// Write saves a profile as gzipped pprof, and leaves any earlier file whole if it cannot.
func Write(path string, p *profile.Profile) error {
	var encoded bytes.Buffer
	if err := errors.Join(p.Write(&encoded), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".profile-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(encoded.Bytes())
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
