package deploy

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

// open returns a stand-in and its account, on which a minute's wait takes a millisecond.
func open(t *testing.T) (*standin.Platform, *Account) {
	t.Helper()
	platform := standin.NewPlatform(t, standin.PlatformOptions{})
	platform.Setenv(t)
	t.Setenv(PollVariable, "1ms")
	account, err := Open(func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(account.client.Close)
	return platform, account
}

// failsWith wants an error that holds the text, or no error if the text is empty.
func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want %q", err, text)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// addRow adds a row for the object "arena" of the namespace "ns".
func addRow(platform *standin.Platform, dataset, kind string, at time.Time, values map[string]float64) {
	platform.Add(dataset, standin.Row{
		Time: at, NamespaceID: "ns", ObjectID: "id", Name: "arena", ScriptName: "game", Type: kind, Values: values,
	})
}

// played adds a room that had two players for 100 s, ten minutes ago.
func played(platform *standin.Platform, sqlite bool) Room {
	joined := time.Now().Add(-10 * time.Minute)
	platform.AddNamespace("ns", "game", "Room", sqlite)
	addRow(platform, standin.Periodic, "", joined, map[string]float64{
		"activeTime": 100e6, "duration": 12.8, "activeWebsocketConnections": 2, "inboundWebsocketMsgCount": 40,
		"rowsRead": 7, "rowsWritten": 8, "storageReadUnits": 1, "storageWriteUnits": 2, "storageDeletes": 3,
	})
	for kind, requests := range map[string]float64{"http": 2, "alarm": 3, "jsrpc": 4, "hibernation": 60} {
		addRow(platform, standin.Invocations, kind, joined, map[string]float64{"requests": requests})
	}
	return Room{Name: "arena", ObjectID: "id", Joined: joined, Left: joined.Add(100 * time.Second), Linger: time.Minute}
}

func settle(t *testing.T, account *Account, room Room, prices estimator.Prices) Count {
	t.Helper()
	counts, err := account.Settle(t.Context(), "game", []Room{room}, prices)
	if err != nil || !counts[0].Settled {
		t.Fatalf("not settled: %+v, %v", counts, err)
	}
	return counts[0]
}

// Cloudflare's price list bills the key-value methods of a SQLite object as rows.
func TestSettlePricesKeyValueUnitsOnlyOffSQLite(t *testing.T) {
	for _, sqlite := range []bool{true, false} {
		platform, account := open(t)
		count := settle(t, account, played(platform, sqlite), estimator.ListPrices())
		want := estimator.Usage{
			Source: estimator.SourceCloudflare, AwakeSeconds: 100,
			Requests: 9, Alarms: 3, MessagesIn: 100, RowsRead: 7, RowsWritten: 8,
		}
		if !sqlite {
			want = want.Plus(estimator.Usage{KVReadUnits: 1, KVWriteUnits: 2, KVDeletes: 3})
		}
		if count.Usage != want {
			t.Errorf("with SQLite %v, usage = %+v, want %+v", sqlite, count.Usage, want)
		}
		near(t, "fetches", count.Objects[0].Fetches, 2)
	}
}

func TestRoomGBChangesNeitherTheDurationBilledNorTheTimeAlone(t *testing.T) {
	for _, roomGB := range []float64{0.064, 0.128, 0.256} {
		platform, account := open(t)
		room := played(platform, true)
		room.LeastAwake = 90 * time.Second
		prices := estimator.ListPrices()
		prices.RoomGB = roomGB
		count := settle(t, account, room, prices)
		for _, charge := range prices.Charges(count.Usage) {
			if charge.Meter == estimator.MeterDuration {
				near(t, "GB-seconds", charge.Quantity, 12.8)
			}
		}
		near(t, "seconds alone", count.AloneSeconds, 0)
	}
}

func TestTimeAloneIsThatOfSpansWithNoConnection(t *testing.T) {
	platform, account := open(t)
	room := played(platform, true)
	room.Joined = room.Joined.Add(-time.Hour)
	later := time.Now().Add(-time.Second)
	addRow(platform, standin.Periodic, "", later, map[string]float64{"activeTime": 80e6})
	addRow(platform, standin.Invocations, "alarm", later, map[string]float64{"requests": 5})
	// A span can come as two rows, with a name and without. This one had players.
	platform.Add(standin.Periodic, standin.Row{
		Time: room.Left.Add(-100 * time.Second), NamespaceID: "ns", ObjectID: "id", Values: map[string]float64{"activeTime": 30e6},
	})
	count := settle(t, account, room, estimator.ListPrices())
	near(t, "seconds alone", count.AloneSeconds, 80)
	near(t, "later alarms", count.Objects[0].AlarmsAlone(room), 5)
}

func TestSettleDoesWithoutNames(t *testing.T) {
	platform, account := open(t)
	platform.Play(standin.Fault{On: " name ", Message: standin.UnknownName})
	count := settle(t, account, played(platform, true), estimator.ListPrices())
	if name := count.Objects[0].Name; name != "" {
		t.Errorf("name = %q", name)
	}
}

func TestSettleGivesUp(t *testing.T) {
	platform, account := open(t)
	room := played(platform, true)
	room.LeastAwake = time.Hour
	counts, err := account.Settle(t.Context(), "game", []Room{room}, estimator.ListPrices())
	failsWith(t, err, "had not settled after 20 looks")
	near(t, "awake seconds at the last look", counts[0].Usage.AwakeSeconds, 100)

	before := platform.Queries()
	platform.Play(standin.Fault{Message: standin.NotAuthorized})
	_, err = account.Settle(t.Context(), "game", []Room{room}, estimator.ListPrices())
	if queries := platform.Queries() - before; !errors.Is(err, cloudflare.ErrDenied) || queries != 1 {
		t.Errorf("after %d queries, error = %v", queries, err)
	}
}

func TestPollEndsWithTheLastError(t *testing.T) {
	_, account := open(t)
	notYet := errors.New("not yet")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, test := range map[string]struct {
		ctx     context.Context
		polling Polling
		calls   int
		failure string
	}{
		"success":      {t.Context(), Polling{}, 5, ""},
		"out of tries": {t.Context(), Polling{Tries: 3}, 3, "not yet"},
		"hopeless":     {t.Context(), Polling{While: func(error) bool { return false }}, 1, "not yet"},
		"cancelled":    {cancelled, Polling{}, 1, "not yet"},
	} {
		calls := 0
		err := account.Poll(test.ctx, test.polling, func() error {
			calls++
			if calls < 5 {
				return notYet
			}
			return nil
		})
		failsWith(t, err, test.failure)
		if calls != test.calls {
			t.Errorf("%s: %d calls, want %d", name, calls, test.calls)
		}
	}
}

func TestProfileTriesAgainOnlyWhileThereIsHope(t *testing.T) {
	for _, test := range []struct {
		fault   standin.Fault
		calls   int
		failure string
	}{
		{standin.Fault{Status: http.StatusNotFound, Times: 2}, 3, ""},
		{standin.Fault{Status: http.StatusServiceUnavailable, Times: 2}, 3, ""},
		{standin.Fault{Message: "no loaded isolate"}, 6, "only while it is getting traffic"},
		{standin.Fault{Status: http.StatusNotFound, Message: neverProfiles[0]}, 1, "cannot be profiled"},
		{standin.Fault{Status: http.StatusServiceUnavailable, Message: neverProfiles[1]}, 1, "cannot be profiled"},
		{standin.Fault{Status: http.StatusBadRequest}, 1, "HTTP 400"},
	} {
		platform, account := open(t)
		played(platform, true)
		test.fault.On = standin.Profile
		platform.Play(test.fault)
		_, err := account.Profile(t.Context(), Actor{"game", "ns", "id"}, "cpu", time.Second)
		failsWith(t, err, test.failure)
		if calls := platform.Calls(standin.Profile); calls != test.calls {
			t.Errorf("%+v: %d calls, want %d", test.fault, calls, test.calls)
		}
	}
}

func TestDeleteWaitsForTheAPIToKnowTheBench(t *testing.T) {
	for unknownTimes, failure := range map[int]string{3: "", 100: "WAS NOT DELETED"} {
		platform, account := open(t)
		bench := account.Bench(Settings{Name: NewName()})
		bench.mayExist, bench.exists = true, true
		platform.AddWorker(bench.Name, time.Now(), tag)
		platform.Play(standin.Fault{On: standin.Delete, Times: unknownTimes, Message: standin.UnknownWorker})
		failsWith(t, bench.Delete(), failure)
		if left := platform.Workers(); failure == "" && len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

func TestAWorkerThatIsNoBenchIsLeftAlone(t *testing.T) {
	platform, account := open(t)
	name := NewName()
	platform.AddWorker(name, time.Now())
	bench := account.Bench(Settings{Name: name})
	failsWith(t, bench.Up(t.Context()), "already")
	failsWith(t, bench.Delete(), "")
	_, err := account.Down(t.Context(), name)
	failsWith(t, err, "lacks the tag")
	if calls := platform.Calls(standin.Upload) + platform.Calls(standin.Delete); calls > 0 {
		t.Errorf("%d uploads and deletes", calls)
	}
}
