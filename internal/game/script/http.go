package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/scenarios"
)

const (
	requestTimeout   = 30 * time.Second
	maxResponseBytes = 4 << 20
)

type request struct {
	// label is the method and the path as written, which is the same for all players.
	label, method, contentType string
	path                       *template.Text
	headers                    map[string]*template.Text
	body                       bodyFiller
}

type bodyFiller func(*template.Scope) ([]byte, error)

// request is nil for a step that makes none.
func (c *compiler) request(at string, source scenarios.Step) *request {
	var made *request
	methods := []struct{ key, path string }{
		{"get", source.Get}, {"post", source.Post}, {"put", source.Put},
		{"patch", source.Patch}, {"delete", source.Delete},
	}
	for _, given := range methods {
		if given.path == "" {
			continue
		}
		if made != nil {
			c.Fail(at, errors.New("a step makes one request"))
		}
		method := strings.ToUpper(given.key)
		made = &request{label: method + " " + given.path, method: method, path: c.path(at+"."+given.key, given.path)}
	}
	bodies := 0
	for _, given := range []bool{source.JSON != nil, source.Form != nil, source.Body != ""} {
		if given {
			bodies++
		}
	}
	switch {
	case made == nil && (bodies > 0 || source.Headers != nil):
		c.Fail(at, errors.New("json, form, body and headers need a request: get, post, put, patch or delete"))
	case bodies > 1:
		c.Fail(at, errors.New("a request has one body: json, form or body"))
	case made != nil:
		made.headers = c.headers(at+".headers", source.Headers)
		made.contentType, made.body = c.body(at, source)
	}
	return made
}

func (c *compiler) body(at string, source scenarios.Step) (contentType string, fill bodyFiller) {
	switch {
	case source.JSON != nil:
		return "application/json", c.JSON(at+".json", source.JSON).Fill
	case source.Form != nil:
		fields := c.texts(at+".form", source.Form)
		return "application/x-www-form-urlencoded", func(scope *template.Scope) ([]byte, error) {
			form := url.Values{}
			err := fillAll(fields, scope, form.Set)
			return []byte(form.Encode()), err
		}
	case source.Body != "":
		contentType = "text/plain;charset=UTF-8"
	}
	return contentType, c.Text(at+".body", source.Body).Bytes
}

// fillAll goes in the order of the names, so that random values depend only on the seed.
func fillAll(texts map[string]*template.Text, scope *template.Scope, put func(name, value string)) error {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		value, err := texts[name].Value(scope)
		if err != nil {
			return err
		}
		put(name, value.Text)
	}
	return nil
}

// header is what the player sends with a request or an upgrade. The caller holds the mutex.
func (a *actor) header(address *url.URL, own map[string]*template.Text) (http.Header, error) {
	header := http.Header{"Origin": {address.Scheme + "://" + address.Host}, "User-Agent": {"Roomscope"}}
	if a.order.Site.Local() {
		header.Set("CF-Connecting-IP", a.clientIP())
	}
	err := errors.Join(fillAll(a.game.headers, &a.scope, header.Set), fillAll(own, &a.scope, header.Set))
	if err != nil {
		return nil, err
	}
	for name, values := range header {
		a.secrets.Header(name, values[0])
	}
	if a.jar != nil {
		for _, cookie := range a.jar.Cookies(cookieAddress(address)) {
			(&http.Request{Header: header}).AddCookie(cookie)
		}
	}
	for name, values := range header {
		if strings.ContainsAny(values[0], "\r\n\x00") {
			return nil, fmt.Errorf("the value for the header %s holds a line break", name)
		}
		if values[0] == "" {
			delete(header, name)
		}
	}
	return header, nil
}

// clientIP is in 198.18.0.0/15, which is set aside for benchmarks.
func (a *actor) clientIP() string {
	n := a.number + 1
	return net.IPv4(198, byte(18+n>>16&1), byte(n>>8), byte(n)).String()
}

// cookieAddress makes loopback count as secure, as browsers do.
func cookieAddress(address *url.URL) *url.URL {
	secure := *address
	if host := address.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
		secure.Scheme = "https"
	}
	return &secure
}

// prepare fills in a request. The caller holds the mutex.
func (a *actor) prepare(r *request) (*http.Request, error) {
	path, err := r.path.Path(&a.scope)
	if err != nil {
		return nil, err
	}
	body, err := r.body(&a.scope)
	if err != nil {
		return nil, err
	}
	address := a.order.Site.At(path)
	prepared, err := http.NewRequest(r.method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the path is not valid once it is filled in")
	}
	if prepared.Header, err = a.header(address, r.headers); err != nil {
		return nil, err
	}
	prepared.Host = prepared.Header.Get("Host")
	if r.contentType != "" && prepared.Header.Get("Content-Type") == "" {
		prepared.Header.Set("Content-Type", r.contentType)
	}
	a.Tracef("→ %s %s %s", r.method, path, body)
	return prepared, nil
}

// exchange makes a step's request and takes its captures. It blocks, and the caller must not hold the mutex.
// The body is nil only if no answer came.
func (a *actor) exchange(ctx context.Context, step *step, prepared *http.Request, into values) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := a.order.Client.Do(prepared.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", step.request.label, wsclient.Reason(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", step.request.label, wsclient.Reason(err))
	}
	a.Lock()
	defer a.Unlock()
	if cookies := response.Cookies(); len(cookies) > 0 {
		a.keepCookies(prepared.URL, cookies)
	}
	text := a.game.textOf(body)
	if response.StatusCode >= http.StatusBadRequest {
		err = refusal(response.StatusCode, []byte(text))
	} else {
		err = a.capture(step, text, response.Header, into)
	}
	if a.poller != nil && err == nil && !strings.HasPrefix(step.at, "setup.r") {
		// The body is traced as a message, once the rules have captured any token from it.
		a.Tracef("← HTTP %d", response.StatusCode)
	} else {
		a.Tracef("← HTTP %d %s", response.StatusCode, text)
	}
	if err != nil {
		// Not wrapped: the whole text is the reason by which a failed join is counted.
		return body, errors.New(step.request.label + ": " + err.Error())
	}
	return body, nil
}

// textOf returns an answer's body, as JSON if it is in the scenario's encoding.
func (g *Game) textOf(body []byte) string {
	if g.codec != nil && !utf8.Valid(body) {
		if json, ok := g.decode(body); ok {
			return string(json)
		}
	}
	return string(body)
}

func (a *actor) keepCookies(from *url.URL, cookies []*http.Cookie) {
	if a.jar == nil {
		a.jar, _ = cookiejar.New(nil)
	}
	for _, cookie := range cookies {
		// A game names its real domain, which a local runtime is not on. Nothing goes to any other host.
		cookie.Domain = ""
		a.secrets.Cookie(cookie)
	}
	a.jar.SetCookies(cookieAddress(from), cookies)
}

// setUp takes steps one after another, off the loop.
func (a *actor) setUp(ctx context.Context, steps []*step, into values) error {
	_, err := a.setUpAndKeep(ctx, steps, into)
	return err
}

// setUpAndKeep also returns the body of each answer, up to that of a step that fails.
func (a *actor) setUpAndKeep(ctx context.Context, steps []*step, into values) (bodies [][]byte, _ error) {
	for _, step := range steps {
		var prepared *http.Request
		a.Lock()
		err := a.set(step, into)
		if err == nil && step.request != nil {
			prepared, err = a.prepare(step.request)
		}
		a.Unlock()
		if err == nil && prepared != nil {
			var body []byte
			body, err = a.exchange(ctx, step, prepared, into)
			bodies = append(bodies, body)
		}
		if err != nil {
			return bodies, err
		}
	}
	return bodies, nil
}

// startRequest makes a request that is counted and timed as a command. The caller holds the mutex.
func (a *actor) startRequest(p *swarm.Player, step *step, due netloop.Instant) error {
	prepared, err := a.prepare(step.request)
	if err != nil {
		return err
	}
	if a.poller != nil {
		a.poller.ask(p, step, prepared, due)
		return nil
	}
	p.SendAside(due, func(ctx context.Context) error {
		_, err := a.exchange(ctx, step, prepared, a.names)
		return err
	})
	return nil
}
