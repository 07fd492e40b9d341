package bot

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomscope/roomscope/internal/input/textfile"
)

// readAsSaved reads a user's file that is in UTF-16, and refuses one in an older encoding, whose texts esbuild would
// garble. It leaves UTF-8 to esbuild.
func readAsSaved(build api.PluginBuild) {
	sources := api.OnLoadOptions{Filter: `\.([cm]?[jt]sx?|json)$`, Namespace: "file"}
	build.OnLoad(sources, func(args api.OnLoadArgs) (result api.OnLoadResult, _ error) {
		if strings.Contains(args.Path, "node_modules") {
			return result, nil
		}
		// If it cannot be read, it is empty here, and esbuild says why.
		data, _ := os.ReadFile(args.Path)
		if utf8.Valid(data) {
			return result, nil
		}
		text, err := textfile.Clean(filepath.Base(args.Path), data)
		return api.OnLoadResult{Contents: new(string(text)), Loader: api.LoaderDefault}, err
	})
}
