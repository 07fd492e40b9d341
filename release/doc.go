// Package release holds the tests that keep each release's promises: its exported Go names, commands, flags,
// scenario keys and JSON names may be added to, but not removed or changed.
//
// Each folder of testdata is the record of one release, named after its tag or commit, and is never edited.
// The tests need no history, so they work in a shallow clone. To add a release, run this at its commit:
//
//	go test ./release -record v1.2.0
package release
