// Package version says which build of Roomscope this is.
package version

import "runtime/debug"

// stamped is set by the linker in a packaged build.
var stamped string

// String is the package's or the module's version, or "devel" for a build that has none.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
