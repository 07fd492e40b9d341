package tape

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Purpose is what a browser wanted of a request.
type Purpose int

// The purposes. Only calls and pages are recorded.
const (
	Call Purpose = iota
	Page
	Script
	Asset
)

var (
	scriptName = regexp.MustCompile(`^\.([cm]?[jt]sx?|vue|svelte)$`)
	assetName  = regexp.MustCompile(
		`^\.(css|map|ico|png|jpe?g|gif|webp|avif|svg|woff2?|ttf|otf|mp3|ogg|wav|mp4|webm|wasm|glb|gltf|webmanifest)$`)
)

// PurposeOf sorts a request by what browsers say of it, or else by its name.
func PurposeOf(method string, address *url.URL, header http.Header) Purpose {
	destination := header.Get("Sec-Fetch-Dest")
	extension := strings.ToLower(path.Ext(address.Path))
	switch {
	case method != http.MethodGet:
		return Call
	case destination == "script" || scriptName.MatchString(extension) || strings.HasPrefix(address.Path, "/@"):
		return Script
	case assetName.MatchString(extension) || strings.HasPrefix(address.Path, "/.well-known/appspecific/"):
		return Asset
	case destination == "document" || destination == "iframe":
		return Page
	case destination == "" && strings.Contains(header.Get("Accept"), "text/html"):
		return Page
	case destination == "" || destination == "empty":
		return Call
	}
	return Asset
}

// Subprotocols returns those that an upgrade offers.
func Subprotocols(header http.Header) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(header.Values("Sec-WebSocket-Protocol"), ","), ",", " "))
}

// IsReloader reports whether a socket is a dev server's own, by which it reloads the page.
func IsReloader(address *url.URL, header http.Header) bool {
	isVite := func(name string) bool { return strings.HasPrefix(name, "vite-") }
	return slices.ContainsFunc(Subprotocols(header), isVite) || strings.HasSuffix(address.Path, "webpack-hmr")
}
