package target

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/project"
)

func TestASiteHasEntriesOnlyIfAskedAndHidesSecretsInThem(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"wrangler.toml": "name = 'door'\nmain = 'door.js'\ncompatibility_date = '2026-06-01'",
		"door.js":       "export default {\n  fetch: () => new Response(),\n};",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := project.Load(project.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	door := Project{Project: loaded, Hidden: &redact.List{}, Say: func(string) {}}
	door.Hidden.Add("opensesame")

	entriesWith := func(needs Needs) []meter.Entry {
		site, err := door.Open(t.Context(), needs)
		if err != nil {
			t.Fatal(err)
		}
		defer site.Close()
		response, err := http.Get(site.At(&url.URL{Path: "/opensesame/7"}).String())
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if err := site.Meter().Drain(t.Context()); err != nil {
			t.Fatal(err)
		}
		return site.Entries()
	}
	if entries := entriesWith(Needs{}); len(entries) > 0 {
		t.Errorf("entries that were not asked for: %+v", entries)
	}
	want := meter.Account{File: "door.js", Line: 2, What: meter.WhatRequest, Cause: "GET /" + redact.Hidden + "/:id"}
	if entries := entriesWith(Needs{Attribute: true}); len(entries) != 1 || entries[0].Account != want {
		t.Errorf("got %+v, want one entry of %+v", entries, want)
	}
}
