package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

var start = time.Date(2026, time.November, 10, 0, 0, 0, 0, time.UTC)

// connect returns a stand-in and its client, on a clock that only the client's waits move.
func connect(t *testing.T) (server *standin.Server, client *Client, waited func() time.Duration) {
	var elapsed atomic.Int64
	server = standin.New(t)
	client = New(server.URL, standin.Token, standin.AccountID)
	waited = func() time.Duration { return time.Duration(elapsed.Load()) }
	client.Now = func() time.Time { return start.Add(waited()) }
	client.Pace = func(length time.Duration) time.Duration {
		elapsed.Add(int64(length))
		return 0
	}
	server.SetClock(client.Now)
	return server, client, waited
}

func scanDay(ctx context.Context, client *Client) error {
	return client.Scan(ctx, Selection{
		Dataset: Periodic, Since: start.AddDate(0, 0, -1), Until: start, Dimensions: []string{"objectId"}, Figures: "sum { duration }",
	}, func(*Row) error { return nil })
}

func checkFailure(t *testing.T, err, kind error) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("error = %v, want %v", err, kind)
	}
	if text := err.Error(); strings.Contains(text, standin.Token) || strings.Contains(text, standin.AccountID) {
		t.Errorf("the error gives a credential away: %s", text)
	}
}

func TestFromEnv(t *testing.T) {
	server := standin.New(t)
	server.Setenv(t)
	for _, unused := range []string{"CLOUDFLARE_BASE_URL", "CLOUDFLARE_API_BASE_URL"} {
		server.Setenv(t)
		t.Setenv(unused, "")
		if client, err := FromEnv(); err != nil || client.baseURL != server.URL+"/" {
			t.Errorf("without %s, the other is not used: %v", unused, err)
		}
	}
	t.Setenv("CLOUDFLARE_ACCOUNT_ID", "")
	if _, err := FromEnv(); err == nil || !strings.Contains(err.Error(), "set CLOUDFLARE_ACCOUNT_ID;") {
		t.Errorf("error = %v", err)
	}
}

func TestNamespacesReadsEveryPageAndCapsRetryAfter(t *testing.T) {
	server, client, waited := connect(t)
	var want []Namespace
	for i := range 45 {
		want = append(want, Namespace{ID: fmt.Sprint(i), Worker: strings.Repeat("w", i%2), Class: "Room", SQLite: i%3 == 0})
		server.AddNamespace(want[i].ID, want[i].Worker, want[i].Class, want[i].SQLite)
	}
	server.Play(standin.Fault{On: standin.Namespaces, After: 1, Times: 1, Status: http.StatusTooManyRequests, RetryAfterSeconds: 86400})
	got, err := client.Namespaces(t.Context())
	if err != nil || !slices.Equal(got, want) || waited() != budgetPeriod {
		t.Errorf("after %v: %v, %v", waited(), got, err)
	}
}

func TestAPreviewsNamespaceIsToldFromItsParents(t *testing.T) {
	server, client, _ := connect(t)
	server.AddRoom(standin.Room{})
	server.AddRoom(standin.Room{Preview: "pr-7"})
	got, err := client.Namespaces(t.Context())
	if err != nil || len(got) != 2 || got[0].Preview != "" || got[1].Preview != "pr-7" || got[1].Worker != "game" {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestPagesShrinkToWhatARefusalAllows(t *testing.T) {
	server, client, _ := connect(t)
	server.Limit(func(settings *standin.Settings) {
		settings.StatedPageSize = 10_000
		settings.MaxPageSize = 4
	})
	since := start.Add(-time.Hour)
	for i := range 9 {
		server.AddRoom(standin.Room{Name: fmt.Sprint(i), Start: since, Length: time.Minute, Activity: standin.Leaking})
	}
	rows := 0
	selection := Selection{Dataset: Periodic, Since: since, Until: start, Dimensions: []string{"objectId"}}
	err := client.Scan(t.Context(), selection, func(*Row) error {
		rows++
		return nil
	})
	// The settings, the refusal, and pages that each give three whole rooms.
	if err != nil || rows != 9 || server.Queries() != 5 {
		t.Errorf("%d rows in %d queries: %v", rows, server.Queries(), err)
	}
}

func TestSuccessFalseIsAnError(t *testing.T) {
	server, client, _ := connect(t)
	server.Play(standin.Fault{On: standin.Namespaces, Message: "no good: " + standin.Token})
	_, err := client.Namespaces(t.Context())
	checkFailure(t, err, nil)
}

func TestErrorsThatLastEndAScan(t *testing.T) {
	for fault, kind := range map[standin.Fault]error{
		{Message: standin.TooOld}:                  ErrTooOld,
		{Message: standin.NotAuthorized}:           ErrDenied,
		{Message: standin.NoAccess}:                ErrDenied,
		{NoAccounts: true}:                         ErrDenied,
		{Message: standin.UnknownName}:             ErrUnknownField,
		{Message: standin.RangeTooWide}:            errTooWide,
		{Message: standin.TooManyNodes}:            errTooCostly,
		{Message: standin.BudgetDepleted}:          errRateLimited,
		{Status: http.StatusTooManyRequests}:       errRateLimited,
		{Message: standin.UnableToExecute}:         errPassing,
		{Message: standin.InternalError}:           errPassing,
		{Status: http.StatusBadGateway}:            errPassing,
		{Message: "something new", WithData: true}: nil,
	} {
		server, client, waited := connect(t)
		fault.After = 1
		server.Play(fault)
		checkFailure(t, scanDay(t.Context(), client), kind)
		if server.Queries() > 20 || errors.Is(kind, errRateLimited) && waited() < budgetPeriod {
			t.Errorf("%+v: gave up after %d queries and %v", fault, server.Queries(), waited())
		}
	}
}

func TestWrongCredentialsAndNoAnswer(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	for kind, spoil := range map[error]func(*Client){
		ErrDenied:  func(c *Client) { c.token = "wrong" },
		errPassing: func(c *Client) { c.baseURL = hangsUp.URL + "/" },
	} {
		_, client, _ := connect(t)
		spoil(client)
		_, err := client.Namespaces(t.Context())
		checkFailure(t, err, kind)
		checkFailure(t, scanDay(t.Context(), client), kind)
	}
}

func TestTheRateLimitIsNeverMet(t *testing.T) {
	server, client, waited := connect(t)
	for range 320 {
		if err := scanDay(t.Context(), client); err != nil {
			t.Fatal(err)
		}
	}
	if server.Queries() != 321 || waited() != budgetPeriod {
		t.Errorf("%d queries in %v", server.Queries(), waited())
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	server, client, _ := connect(t)
	server.Play(standin.Fault{Status: http.StatusTooManyRequests, RetryAfterSeconds: 300})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client.Pace = func(length time.Duration) time.Duration { return length }
	client.Notify = func(string) { cancel() }
	checkFailure(t, scanDay(ctx, client), context.Canceled)
}
