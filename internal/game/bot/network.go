package bot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

const (
	normalClosure    = 1000
	maxResponseBytes = 32 << 20
)

// addressOf returns where on the target a bot's URL leads. It fails for any other host.
func (r *run) addressOf(written string) (*url.URL, error) {
	asked, err := url.Parse(written)
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	site := r.pilot.Order.Site
	base := site.At(&url.URL{})
	if !isSameHost(asked, base) {
		return nil, fmt.Errorf("a bot reaches only the target, and not %s; use player.url or a path", asked.Host)
	}
	// The site adds its own path.
	path := strings.TrimPrefix(asked.EscapedPath(), base.EscapedPath()+"/")
	within, err := url.Parse("//host/" + strings.TrimPrefix(path, "/"))
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	within.RawQuery = asked.RawQuery
	return site.At(within), nil
}

func isSameHost(a, b *url.URL) bool {
	isLoopback := func(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
	sameName := strings.EqualFold(a.Hostname(), b.Hostname()) || isLoopback(a.Hostname()) && isLoopback(b.Hostname())
	return sameName && portOf(a) == portOf(b)
}

func portOf(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https" || address.Scheme == "wss":
		return "443"
	}
	return "80"
}

// learnNames takes the parts of an address that the bot's code does not spell out, since one may name the room.
func (r *run) learnNames(address *url.URL) {
	learn := func(name, value string) {
		if !strings.Contains(r.pilot.bot.Own, value) {
			r.pilot.Browser.Learn(name, value)
		}
	}
	for part := range strings.SplitSeq(address.Path, "/") {
		learn("room", part)
	}
	for name, values := range address.Query() {
		learn(name, values[0])
	}
}

// socket is one WebSocket of a run. It implements swarm.Listener.
type socket struct {
	run     *run
	id      uint32
	address *url.URL
	line    *swarm.Line
	// closing is set once the bot itself has closed it.
	open, closing bool
}

func (r *run) connect(e event) {
	r.stirred = true
	address, err := r.addressOf(e.URL)
	if err == nil {
		r.learnNames(address)
	}
	browser := r.pilot.Browser
	s := &socket{run: r, id: e.ID, address: address}
	r.sockets[e.ID] = s
	s.line = r.player.Connect(func() (to wsclient.Address, _ error) {
		if err != nil {
			return to, err
		}
		browser.Tracef("→ connect %s", address.RequestURI())
		header, err := browser.Header(address, headerOf(e.Headers))
		to = wsclient.Address{URL: address, Header: header, Subprotocols: e.Protocols, Compression: r.pilot.Compression}
		return to, err
	}, s)
}

func (r *run) useSocket(e event) {
	s := r.sockets[e.ID]
	switch {
	case s == nil:
	case e.Op == "send" && e.Binary:
		r.moved()
		s.line.Send(e.Bytes, true)
	case e.Op == "send":
		r.moved()
		s.line.Send([]byte(e.Text), false)
	case !r.pilot.stopped:
		// Once play is over, the plan says how the players leave.
		s.closing = true
		s.line.Close(e.Code, e.Text)
	}
}

func (s *socket) Opened(handshake *wsclient.Handshake) {
	s.open = true
	s.run.refusal = ""
	s.run.pilot.Browser.KeepCookies(s.address, handshake.Cookies)
	s.run.pilot.opened()
	s.run.host.orderHeard(order{Op: "opened", ID: s.id, Text: handshake.Subprotocol}, s.run.player.HeardAt())
}

func (s *socket) Message(data []byte, binary bool) {
	r := s.run
	if r.ended {
		return
	}
	if !r.joined {
		r.refusal = r.player.LastError()
	}
	kind := byte(frameText)
	if binary {
		kind = frameBinary
	}
	r.host.send(kind, s.id, r.player.HeardAt(), data)
}

func (s *socket) Ended(end wsclient.End) {
	r := s.run
	if r.ended {
		return
	}
	delete(r.sockets, s.id)
	r.pilot.Browser.Tracef("← closed %d %s", end.Code, end.Reason)
	r.pilot.socketEnded(end, s.closing)
	if !r.ended {
		r.host.order(order{Op: "closed", ID: s.id, Code: end.Code, Text: end.Reason})
	}
}

func headerOf(pairs [][2]string) http.Header {
	header := http.Header{}
	for _, pair := range pairs {
		header.Add(pair[0], pair[1])
	}
	return header
}

func (r *run) fetch(e event) {
	r.stirred = true
	ctx, cancel := context.WithCancel(context.Background())
	r.requests[e.ID] = cancel
	address, err := r.addressOf(e.URL)
	if err == nil && r.joined && !r.player.HasHadSocket() {
		r.learnNames(address)
		r.player.Asked(e.Name + " " + address.Path)
		r.moved()
	}
	if err != nil {
		r.fetched(e, order{}, err)
		return
	}
	r.player.Request(ctx, func(ctx context.Context) func() {
		answer, err := r.exchange(ctx, address, e)
		return func() {
			r.cutOff = err != nil && r.player.Restarting()
			r.fetched(e, answer, err)
		}
	})
}

func (r *run) fetched(e event, answer order, err error) {
	r.cancel(e.ID)
	switch {
	case err != nil:
		answer = order{Text: wsclient.Reason(err)}
		r.refusal = e.Name + ": " + answer.Text
	case answer.Code >= http.StatusBadRequest:
		r.refusal = e.Name + ": " + r.pilot.Browser.Refusal(answer.Code, answer.Bytes).Error()
	default:
		r.refusal = ""
	}
	if err == nil && r.joined && !r.player.HasHadSocket() {
		r.player.HearAnswer(answer.Bytes)
	} else if err == nil {
		r.pilot.Browser.Tracef("← HTTP %d %s", answer.Code, answer.Bytes)
	}
	answer.Op = "settle"
	answer.ID = e.ID
	r.host.orderHeard(answer, r.player.HeardAt())
}

// exchange makes one request, off the loop. The host follows redirects, so that each hop is checked.
func (r *run) exchange(ctx context.Context, address *url.URL, e event) (answer order, err error) {
	browser := r.pilot.Browser
	request, err := http.NewRequestWithContext(ctx, e.Name, address.String(), bytes.NewReader(e.Bytes))
	if err != nil {
		return answer, errors.New("the request is not valid")
	}
	if request.Header, err = browser.Header(address, headerOf(e.Headers)); err != nil {
		return answer, err
	}
	request.Host = request.Header.Get("Host")
	// Left to itself, the client asks for what it can unpack.
	request.Header.Del("Accept-Encoding")
	browser.Tracef("→ %s %s %s", e.Name, address.RequestURI(), e.Bytes)
	response, err := r.pilot.Order.Client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return answer, errors.New("a bot cannot read a stream of events")
	}
	if answer.Bytes, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1)); err != nil {
		return answer, err
	}
	if len(answer.Bytes) > maxResponseBytes {
		return answer, fmt.Errorf("the answer is over %d MB", maxResponseBytes>>20)
	}
	browser.KeepCookies(address, response.Cookies())
	answer.Code = response.StatusCode
	for name, values := range response.Header {
		for _, value := range values {
			answer.Headers = append(answer.Headers, [2]string{name, value})
		}
	}
	return answer, nil
}
