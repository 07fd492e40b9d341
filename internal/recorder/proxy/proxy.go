// Package proxy serves a game to a few browser tabs on loopback, and records what they do.
package proxy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target"
)

// UsualPort is wrangler's, which many clients have written into them. Any other is taken if it is in use.
const UsualPort = 8787

// Proxy is a recording in progress.
type Proxy struct {
	Site    target.Site
	Players int
	// Client, which may be nil, is a dev server for the pages and their assets.
	Client *url.URL
	Tape   *tape.Tape
	// Saw is told of each event, and Full once the tape has no more room. Both are called from several goroutines.
	Saw  func(tape.Event)
	Full func()

	port      int
	sockets   atomic.Int64
	transport http.RoundTripper
}

// Start listens on a port, or with 0 on any. Serving ends with ctx.
func (p *Proxy) Start(ctx context.Context, port int) error {
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)) }
	wanted := port
	if port == 0 {
		wanted = UsualPort
	}
	listener, err := listen(wanted)
	if err != nil && port == 0 {
		listener, err = listen(0)
	}
	if err != nil {
		return err
	}
	p.port = listener.Addr().(*net.TCPAddr).Port
	p.transport = target.NewClient().Transport
	server := &http.Server{
		Handler: p, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}

// Addresses has one for each player. Each is a host of its own, so that tabs share no cookies or storage.
func (p *Proxy) Addresses() (addresses []string) {
	for player := range p.Players {
		addresses = append(addresses, fmt.Sprintf("http://p%d.localhost:%d", player+1, p.port))
	}
	return addresses
}

var (
	playerHost   = regexp.MustCompile(`^(?:http://)?p(\d{1,2})\.localhost(?::\d+)?(?:/|$)`)
	loopbackHost = regexp.MustCompile(`^(?:localhost|127\.0\.0\.1)(?::\d+)?$`)
)

// playerOf returns -1 for a request that is no player's. That is so for any page of another site.
func (p *Proxy) playerOf(request *http.Request) int {
	origin := request.Header.Get("Origin")
	name := request.Host
	if loopbackHost.MatchString(name) {
		name = origin
	}
	found := playerHost.FindStringSubmatch(name)
	if found == nil || origin != "" && origin != "null" && !playerHost.MatchString(origin) {
		return -1
	}
	if number, _ := strconv.Atoi(found[1]); number <= p.Players {
		return number - 1
	}
	return -1
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	player := p.playerOf(request)
	if player < 0 {
		http.Error(w, "Open one of these:\n"+strings.Join(p.Addresses(), "\n"), http.StatusForbidden)
		return
	}
	event := tape.Event{
		Player: player, At: time.Now(), Method: request.Method, URL: new(*request.URL), Header: request.Header.Clone(),
	}
	purpose := tape.PurposeOf(request.Method, request.URL, request.Header)
	isSocket := strings.EqualFold(request.Header.Get("Upgrade"), "websocket")
	if isSocket && !tape.IsReloader(request.URL, request.Header) {
		p.serveSocket(w, request, event)
		return
	}
	if isSocket {
		purpose = tape.Asset
	}
	var err error
	if event.Data, err = io.ReadAll(http.MaxBytesReader(w, request.Body, tape.MaxBytes)); err != nil {
		http.Error(w, tape.ErrFull.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	request.Body = io.NopCloser(bytes.NewReader(event.Data))
	toClient := p.Client != nil && purpose != tape.Call
	passOn := httputil.ReverseProxy{
		Transport:     p.transport,
		FlushInterval: -1,
		Rewrite:       func(r *httputil.ProxyRequest) { p.aim(r.Out, player, toClient) },
		ModifyResponse: func(response *http.Response) error {
			p.keep(response, event, purpose, toClient)
			p.localise(response.Header, request)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			who := map[bool]string{false: "The game", true: "The dev server of --client"}[toClient]
			http.Error(w, who+" did not answer: "+wsclient.Reason(err), http.StatusBadGateway)
		},
	}
	passOn.ServeHTTP(w, request)
}

// aim turns a browser's request into one for the game or the dev server.
func (p *Proxy) aim(request *http.Request, player int, toClient bool) {
	// The transport then asks for what it can unpack. No cache may hide a script.
	for _, name := range []string{"Accept-Encoding", "If-None-Match", "If-Modified-Since"} {
		request.Header.Del(name)
	}
	if toClient {
		request.URL.Scheme = p.Client.Scheme
		request.URL.Host = p.Client.Host
		request.Host = ""
		return
	}
	request.URL = p.Site.At(request.URL)
	if p.Site.Local() {
		// It keeps the tab's host, so that the links that it makes lead back here.
		request.Header.Set("CF-Connecting-IP", fmt.Sprint("198.18.0.", player+1))
		return
	}
	request.Host = ""
	if request.Header.Get("Origin") != "" {
		request.Header.Set("Origin", request.URL.Scheme+"://"+request.URL.Host)
	}
}

var cookieDomain = regexp.MustCompile(`(?i);\s*domain=[^;]*`)

// localise keeps a tab on its own host.
func (p *Proxy) localise(header http.Header, request *http.Request) {
	for i, cookie := range header["Set-Cookie"] {
		header["Set-Cookie"][i] = cookieDomain.ReplaceAllString(cookie, "")
	}
	header.Del("Strict-Transport-Security")
	to, err := url.Parse(header.Get("Location"))
	if err == nil && (to.Host == p.Site.At(&url.URL{}).Host || p.Client != nil && to.Host == p.Client.Host) {
		to.Scheme = "http"
		to.Host = request.Host
		header.Set("Location", to.String())
	}
}

// keep has an answer recorded once the browser has been sent it.
func (p *Proxy) keep(response *http.Response, event tape.Event, purpose tape.Purpose, fromClient bool) {
	if purpose == tape.Asset {
		return
	}
	event.Page = purpose == tape.Page
	event.Answered = time.Now()
	event.Status = response.StatusCode
	event.AnswerHeader = response.Header.Clone()
	response.Body = &copiedBody{ReadCloser: response.Body, done: func(body []byte) {
		if purpose != tape.Call {
			p.Tape.AddCode(body)
		}
		if event.Answer = body; fromClient {
			// The game did not make this page, so only its address says anything.
			event.Answer = nil
			event.AnswerHeader = nil
		}
		if purpose != tape.Script {
			p.add(event)
		}
	}}
}

func (p *Proxy) add(event tape.Event) {
	if p.Tape.Add(event) != nil {
		p.Full()
	} else {
		p.Saw(event)
	}
}

// copiedBody keeps the start of what is read from it.
type copiedBody struct {
	io.ReadCloser
	read []byte
	done func([]byte)
}

func (b *copiedBody) Read(into []byte) (int, error) {
	const longestKept = 8 << 20
	n, err := b.ReadCloser.Read(into)
	b.read = append(b.read, into[:min(n, longestKept-len(b.read))]...)
	return n, err
}

func (b *copiedBody) Close() error {
	b.done(b.read)
	return b.ReadCloser.Close()
}
