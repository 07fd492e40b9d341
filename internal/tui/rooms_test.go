package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

func accountOf(t *testing.T, rooms ...analytics.Room) *user {
	world := offline("nowhere")
	world.readRooms = func(analytics.Query) (*analytics.Report, error) {
		return &analytics.Report{RoomCount: len(rooms), Rooms: rooms}, nil
	}
	return newUser(t, world).press("4 c")
}

func manyRooms(count int) []analytics.Room {
	rooms := make([]analytics.Room, count)
	for i := range rooms {
		rooms[i] = analytics.Room{Name: fmt.Sprint("Lobby-", i), CostUSD: float64(count - i), AwakeSeconds: float64(i)}
	}
	return rooms
}

func TestRoomsDrawsOnlyWhatIsVisible(t *testing.T) {
	few, many := accountOf(t, manyRooms(100)...), accountOf(t, manyRooms(100_000)...)
	// Allocations stand for work, as a busy machine does not change their number.
	work := func(u *user) float64 { return testing.AllocsPerRun(5, func() { u.press("down").app.View() }) }
	if small, large := work(few), work(many); large > 1.5*small {
		t.Errorf("a key and a frame take %v allocations with 100,000 rooms, and %v with 100", large, small)
	}
	many.press("G").sees("▸ Lobby-99999", "100,000 of 100,000")
	many.press("s").sees("Awake▼", "▸ Lobby-99999").press("S").sees("Awake▲", "▸ Lobby-0 ")
	many.press("/ lobby-9999 enter").sees("▸ Lobby-9999 ", "1 of 11")
	many.press("/ q").sees("No room matches").press("esc").sees("1 of 100,000")
}

func TestARoomsNameCannotDriveTheTerminal(t *testing.T) {
	u := accountOf(t, analytics.Room{Name: "a\x1b]0;title\a\nb\u202e", Class: "\x1b[2J", Flags: []string{"\x1b[2J"}}).resize(160, 48).sees("a�]0;title� b�")
	if content := u.app.View().Content; strings.Contains(content, "\x1b]") || strings.Contains(content, "\x1b[2J") {
		t.Errorf("an escape got through: %q", content)
	}
}

func TestRoomsShowsPreviewsAndOtherProducts(t *testing.T) {
	cloudflare := cloudflaretest.New(t)
	cloudflare.Setenv(t)
	cloudflare.SetClock(func() time.Time { return noon })
	start := noon.Add(-10 * time.Hour)
	cloudflare.AddRoom(cloudflaretest.Room{
		Preview: "pr-7", Name: "lobby", Start: start, Length: time.Hour, Activity: cloudflaretest.Ticking,
	})
	cloudflare.Add(cloudflaretest.D1Rows, cloudflaretest.Row{Time: start, Values: map[string]float64{"rowsWritten": 3e6}})
	world := realOutside(t.Context())
	world.runsDir, world.now = savedRuns(t), func() time.Time { return noon }

	u := newUser(t, world).resize(160, 48).press("4 c")
	u.sees("lobby (preview pr-7)", "in previews", "$3.00 more in other products")
	u.press("o").sees("D1 rows written", "Production and previews")
}

func TestRoomsReadsCloudflareOnlyWhenAsked(t *testing.T) {
	cloudflare := cloudflaretest.New(t)
	cloudflare.Setenv(t)
	cloudflare.SetClock(func() time.Time { return noon })
	cloudflare.AddRoom(cloudflaretest.Room{Name: "lobby-7", Start: noon.Add(-10 * time.Hour), Length: 2 * time.Hour, Activity: cloudflaretest.Ticking})
	cloudflare.AddRoom(cloudflaretest.Room{Name: "lobby-7", Start: noon.Add(-8 * time.Hour), Length: 6 * time.Hour, Activity: cloudflaretest.Leaking})
	world := realOutside(t.Context())
	world.runsDir, world.now = savedRuns(t), func() time.Time { return noon }

	u := newUser(t, world).press("4").sees("metered locally")
	if queries := cloudflare.Queries(); queries != 0 {
		t.Errorf("%d queries before any was asked for", queries)
	}
	u.press("c").sees("▸ lobby-7", "8.0 h")
	golden.RequireEqual(t, u.press("enter").screen())
	u.press("left").sees("Wed 9 Dec", "nothing for this room").press("esc c").sees("metered locally")

	t.Setenv("CLOUDFLARE_API_TOKEN", "")
	newUser(t, world).press("4 c").sees("CLOUDFLARE_API_TOKEN")
}
