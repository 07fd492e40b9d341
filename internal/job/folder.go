package job

import (
	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/runs"
)

// Saved is a run and its folder.
type Saved struct {
	Run *runs.Run
	Dir string
}

// Files are those that a caller makes of a run, such as its report. Their methods are called only while the run has
// its folder to itself.
type Files interface {
	// Prepare is called before any load. It removes those of an earlier run, and fails if they cannot be written.
	Prepare() error
	// Write writes them, and leaves none half written. If it fails, it is called again with a run that says so.
	Write(saved *Saved) error
}

type noFiles struct{}

func (noFiles) Prepare() error     { return nil }
func (noFiles) Write(*Saved) error { return nil }

// claim takes the folder that the user named, and prepares the files. An empty dir stands for a new folder, which
// no other run can be using.
func (h Hooks) claim(dir string) (release func(), err error) {
	release = func() {}
	if dir != "" {
		if release, err = runfolder.Claim(dir); err != nil {
			return nil, err
		}
	}
	if err := h.Files.Prepare(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// save writes a judged run and its files. earlier is any failure to save it while it was played.
func (h Hooks) save(saved *Saved, earlier error) error {
	err := runfolder.Save(saved.Dir, saved.Run, earlier, func() error { return h.Files.Write(saved) })
	if err == nil {
		h.Watcher.Say("Saved in " + saved.Dir)
	}
	return err
}
