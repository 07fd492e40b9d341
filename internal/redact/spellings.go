package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

var (
	// asJavaScript turns Go's escapes into those of encodeURIComponent and of JSON.stringify.
	asJavaScript = strings.NewReplacer(
		"+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*",
	)
	asStringify = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
)

// textSpellings gives a value as it is, in a URL, in JSON, and in JSON that is itself within JSON.
func textSpellings(value string) []string {
	if len(value) < shortestSecret {
		return nil
	}
	query := url.QueryEscape(value)
	if query == value {
		return []string{value}
	}
	quoted := inJSON(value)
	return distinct(
		value, query, url.PathEscape(value), asJavaScript.Replace(query),
		quoted, asStringify.Replace(quoted), strings.ReplaceAll(quoted, "/", `\/`), inJSON(asStringify.Replace(quoted)),
	)
}

func inJSON(value string) string {
	quoted, _ := json.Marshal(value) // A string always encodes.
	return string(quoted[1 : len(quoted)-1])
}

// binarySpellings gives a value in hexadecimal and in base64, wherever it lies among the bytes that were encoded.
func binarySpellings(value string) []string {
	// The spellings of a shorter value could turn up by chance.
	const shortestEncoded = 6
	if len(value) < shortestEncoded {
		return nil
	}
	digits := hex.EncodeToString([]byte(value))
	spellings := []string{digits, strings.ToUpper(digits)}
	for before := range 3 {
		data := append(make([]byte, before), value...)
		// A character holds six bits. Those at the ends that share theirs with a neighbour are left off.
		first := (before*8 + 5) / 6
		end := len(data) * 8 / 6
		spellings = append(spellings,
			base64.StdEncoding.EncodeToString(data)[first:end], base64.URLEncoding.EncodeToString(data)[first:end])
	}
	return distinct(spellings...)
}

func distinct(texts ...string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
