package workerd

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Shortage is what workerd ran out of.
type Shortage string

// The shortages that workerd's output tells of.
const (
	OutOfHeap   Shortage = "JavaScript heap"
	OutOfMemory Shortage = "memory"
	OutOfFiles  Shortage = "open files"
	OutOfDisk   Shortage = "disk space"
)

// StartError is a workerd that ended before it listened.
type StartError struct {
	// State is how it ended, such as "exit status 1", and Output its last lines.
	State, Output string
}

func (e *StartError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("workerd did not start (%s):\n%s", e.State, e.Output), ":\n")
}

// Failure is why a workerd that had started is of no more use.
type Failure struct {
	// Shortage is empty if it died of something else.
	Shortage Shortage
	// HeapMB is how large the heap was when that ran out, and zero if workerd did not say.
	HeapMB float64
	// State is how it ended, such as "signal: killed", and Output its last lines. A shortage has neither.
	State, Output string
}

func (f *Failure) Error() string {
	if f.Shortage != "" {
		return "workerd ran out of " + string(f.Shortage)
	}
	return strings.TrimSuffix(fmt.Sprintf("workerd ended by itself (%s):\n%s", f.State, f.Output), ":\n")
}

var (
	// ownLine begins a line that is workerd's own, and not the Worker's.
	ownLine = regexp.MustCompile(`^(\S+\.(c\+\+|h):\d+: |\*\*\* )`)
	// crashLine begins a line of a native stack or a crash report, which tells the user nothing.
	crashLine = regexp.MustCompile(`^(stack: .*@(0x)?[0-9a-f]+|\*\*\* Received signal|<--- (Last few|JS stack))`)
	// collectionLine is V8's report of one of its last collections, with the size of what was left.
	collectionLine = regexp.MustCompile(`^\[\d+:0x[0-9a-f]+\] .* -> ([\d.]+) \(`)
)

var signsOfShortage = []struct {
	text     string
	shortage Shortage
}{
	{"JavaScript heap out of memory", OutOfHeap},
	{"process out of memory", OutOfMemory},
	{"Cannot allocate memory", OutOfMemory},
	{"std::bad_alloc", OutOfMemory},
	{"Too many open files", OutOfFiles},
	{"SQLITE_CANTOPEN", OutOfFiles},
	{"No space left on device", OutOfDisk},
}

// read notes what a line of output says of a shortage, and reports whether the line is worth showing to the user.
func (f *Failure) read(line string) (show bool) {
	if match := collectionLine.FindStringSubmatch(line); match != nil {
		f.HeapMB, _ = strconv.ParseFloat(match[1], 64)
		return false
	}
	if ownLine.MatchString(line) {
		for _, sign := range signsOfShortage {
			if strings.Contains(line, sign.text) {
				f.Shortage = sign.shortage
				return false
			}
		}
	}
	return !crashLine.MatchString(line)
}
