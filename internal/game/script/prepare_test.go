package script

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/target"
)

func TestARunningGameIsPreparedOnceAndGetsNoSQL(t *testing.T) {
	compiled, err := compileText(t, `path: /play
setup:
  run: [{sql: seed.sql}, {post: /season, capture: {season: .}}]
  room: [{post: "/{season}/{room}"}]`)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			paths = append(paths, r.URL.Path)
		}
		_, _ = io.WriteString(w, "spring")
	}))
	remote, _ := target.RemoteGame(server.URL)
	for _, room := range []string{"den", "hall"} {
		site, err := remote.Open(t.Context(), target.Needs{})
		if err != nil {
			t.Fatal(err)
		}
		if err := compiled.Prepare(t.Context(), game.Order{Site: site, Client: server.Client()}); err != nil {
			t.Fatal(err)
		}
		compiled.Seat(t.Context(), game.Order{Site: site, Client: server.Client(), Name: room, Players: 1})
	}
	server.Close()
	if want := []string{"/season", "/spring/den", "/spring/hall"}; !slices.Equal(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}
}
