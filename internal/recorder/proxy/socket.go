package proxy

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target"
)

// serveSocket connects to the game first, so that the browser meets the game's own refusal.
func (p *Proxy) serveSocket(w http.ResponseWriter, request *http.Request, event tape.Event) {
	ctx := request.Context()
	outgoing := request.Clone(ctx)
	p.aim(outgoing, event.Player, false)
	for name := range outgoing.Header {
		if strings.HasPrefix(name, "Sec-Websocket-") {
			outgoing.Header.Del(name)
		}
	}
	//nolint:bodyclose // The library has closed it, or made it the connection.
	game, response, err := websocket.Dial(ctx, outgoing.URL.String(), &websocket.DialOptions{
		HTTPClient: target.NewClient(), HTTPHeader: outgoing.Header, Host: outgoing.Host,
		Subprotocols: tape.Subprotocols(request.Header),
	})
	if err != nil {
		status := http.StatusBadGateway
		if response != nil && response.StatusCode >= http.StatusBadRequest {
			status = response.StatusCode
		}
		http.Error(w, "The game took no WebSocket.", status)
		return
	}
	defer func() { _ = game.CloseNow() }()
	event.Kind = tape.Open
	event.Socket = int(p.sockets.Add(1))
	event.Answered = time.Now()
	event.Status = response.StatusCode
	event.AnswerHeader = response.Header.Clone()
	w.Header()["Set-Cookie"] = response.Header.Values("Set-Cookie")
	p.localise(w.Header(), request)
	// playerOf has checked its origin.
	options := &websocket.AcceptOptions{InsecureSkipVerify: true, Subprotocols: strings.Fields(game.Subprotocol())}
	browser, err := websocket.Accept(w, request, options)
	if err != nil {
		return
	}
	defer func() { _ = browser.CloseNow() }()
	p.add(event)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		p.pass(ctx, browser, game, tape.Event{Kind: tape.Send, Player: event.Player, Socket: event.Socket})
	}()
	p.pass(ctx, game, browser, tape.Event{Kind: tape.Receive, Player: event.Player, Socket: event.Socket})
	<-sent
}

// pass records and hands on each message, and then the way in which the connection ended.
func (p *Proxy) pass(ctx context.Context, from, to *websocket.Conn, event tape.Event) {
	from.SetReadLimit(wsclient.MaxMessageBytes)
	for {
		kind, data, err := from.Read(ctx)
		if closed, is := errors.AsType[websocket.CloseError](err); is {
			_ = to.Close(closed.Code, closed.Reason)
			return
		}
		if err != nil {
			_ = to.CloseNow()
			return
		}
		event.At = time.Now()
		event.Data = data
		event.Binary = kind == websocket.MessageBinary
		p.add(event)
		// The other direction finds a connection that has ended.
		_ = to.Write(ctx, kind, data)
	}
}
