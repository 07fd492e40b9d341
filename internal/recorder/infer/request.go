package infer

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// requestParts is a request as a document, so that its values are found and replaced as a message's are.
type requestParts struct {
	Path      []string          `json:"path"`
	Query     map[string]string `json:"query,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Cookies   map[string]string `json:"cookies,omitempty"`
	Protocols []string          `json:"protocols,omitempty"`
	JSON      json.RawMessage   `json:"json,omitempty"`
	Form      map[string]string `json:"form,omitempty"`
	Body      string            `json:"body,omitempty"`
}

var (
	// browsersOwn are the headers that no game's client sets.
	browsersOwn = regexp.MustCompile(`(?i)^(accept.*|cache-control|connection|content-(length|type)|cookie|dnt|host|` +
		`if-.*|origin|pragma|priority|purpose|range|referer|sec-.*|te|upgrade.*|user-agent|baggage|sentry-trace|` +
		`trace(parent|state)|x-forwarded-.*|cf-.*)$`)
	trackersOwn = regexp.MustCompile(`^(_g[aci].*|_fb.*|__cf.*|cf_clearance|_pk_.*|_hj.*|ph_.*|mp_.*|ajs_.*)$`)
)

// parseRequest leaves out the cookies that the game has set, which a player's jar will have too.
func parseRequest(event tape.Event, inJar map[string]bool) *message {
	parts := requestParts{
		Query: firstOfEach(event.URL.Query()), Headers: map[string]string{}, Cookies: map[string]string{},
		Protocols: tape.Subprotocols(event.Header),
	}
	var fixed []string
	for segment := range strings.SplitSeq(strings.TrimPrefix(event.URL.EscapedPath(), "/"), "/") {
		if plain, err := url.PathUnescape(segment); err == nil {
			segment = plain
		}
		parts.Path = append(parts.Path, segment)
		if looksLikeID(segment) || shortCode.MatchString(segment) {
			segment = "*"
		}
		fixed = append(fixed, segment)
	}
	for name, values := range event.Header {
		if !browsersOwn.MatchString(name) {
			parts.Headers[name] = values[0]
		}
	}
	for _, cookie := range (&http.Request{Header: event.Header}).Cookies() {
		if !inJar[cookie.Name] && !trackersOwn.MatchString(cookie.Name) {
			parts.Cookies[cookie.Name] = cookie.Value
		}
	}
	parts.takeBody(event)
	m := &message{sent: true, form: asRequest, kind: kind{name: event.Method + " /" + strings.Join(fixed, "/")}}
	m.takeApart(toJSON(parts))
	m.answer = &message{}
	if gjson.ValidBytes(event.Answer) {
		m.answer.takeApart(string(event.Answer))
		m.answer.kind = m.answer.kindOfJSON()
	}
	return m
}

func (parts *requestParts) takeBody(event tape.Event) {
	contentType := event.Header.Get("Content-Type")
	media, _, _ := mime.ParseMediaType(contentType)
	request := http.Request{
		Method: http.MethodPost, Header: event.Header, Body: io.NopCloser(bytes.NewReader(event.Data)), URL: &url.URL{},
	}
	switch {
	case len(event.Data) == 0:
	case gjson.ValidBytes(event.Data) && gjson.ParseBytes(event.Data).Type == gjson.JSON:
		parts.JSON = event.Data
	case media == "application/x-www-form-urlencoded" || media == "multipart/form-data":
		// The error says only that it is the first of the two.
		_ = request.ParseMultipartForm(tape.MaxBytes)
		parts.Form = firstOfEach(request.PostForm)
	default:
		parts.Body = string(event.Data)
		if contentType != "" && media != "text/plain" {
			parts.Headers["Content-Type"] = contentType
		}
	}
}

func firstOfEach(values url.Values) map[string]string {
	first := map[string]string{}
	for name, all := range values {
		first[name] = all[0]
	}
	return first
}

func cookiesSetBy(event tape.Event) []*http.Cookie {
	return (&http.Response{Header: event.AnswerHeader}).Cookies()
}
