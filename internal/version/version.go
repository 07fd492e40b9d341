// Package version says which build of Roomscope this is.
package version

import "runtime/debug"

// String is the module's version, or "devel" for a build that has none.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
