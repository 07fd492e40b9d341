package workerd

import "testing"

func TestAShortageIsReadFromWorkerdsOwnLinesOnly(t *testing.T) {
	for line, want := range map[string]struct {
		Failure
		show bool
	}{
		"workerd/jsg/setup.c++:44: fatal: V8 fatal error; allocation failed: JavaScript heap out of memory": {
			Failure: Failure{Shortage: OutOfHeap},
		},
		"workerd/jsg/util.c++:331: error: e = SQLite failed; unable to open database file: SQLITE_CANTOPEN": {
			Failure: Failure{Shortage: OutOfFiles},
		},
		"[74:0x12f4]  4076 ms: Mark-Compact (reduce) 1404.3 (1405.7) -> 1404.2 (1405.7) MB": {
			Failure: Failure{HeapMB: 1404.2},
		},
		"stack: /lib/libc.so.6@0x8aeeb /cache/workerd@0x566a1d6": {},
		"the game says: Too many open files":                     {show: true},
		"stack: 3 cards":                                         {show: true},
	} {
		var got Failure
		if show := got.read(line); got != want.Failure || show != want.show {
			t.Errorf("%q: %+v, shown: %t", line, got, show)
		}
	}
}
