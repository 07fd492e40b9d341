package deploy

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

// playRooms adds rooms that were played for a while, an hour ago.
func playRooms(platform *standin.Platform, count int, length time.Duration, activity standin.Activity) (rooms []Room) {
	joined := time.Now().Add(-time.Hour).Truncate(5 * time.Minute)
	for i := range count {
		room := standin.Room{Name: fmt.Sprint("room-", i), Start: joined, Length: length, Activity: activity}
		platform.AddRoom(room)
		rooms = append(rooms, Room{ObjectID: room.ObjectID(), Joined: joined, Left: joined.Add(length), Linger: time.Minute})
	}
	return rooms
}

func TestAFewLostRoomsAreNotWaitedForToTheEnd(t *testing.T) {
	for _, test := range []struct {
		lost, looks int
		from        []string
		says        string
	}{
		{0, 2, nil, "96 of 96 rooms counted"},
		{2, 2 + lastLooks, nil, "94 of 96 rooms counted"},
		{2, 2 + lastLooks, []string{standin.Invocations}, "94 of 96 rooms counted"},
		{10, mostLooks, []string{standin.Periodic}, "86 of 96 rooms counted so far"},
	} {
		platform, account := open(t)
		var said []string
		account.say = func(line string) { said = append(said, line) }
		platform.LoseRooms(test.lost, test.from...)
		counts, err := account.Settle(t.Context(), "game", playRooms(platform, 96, time.Minute, standin.Ticking), estimator.ListPrices())
		if looks := said[1:]; len(looks) != test.looks || looks[len(looks)-1] != test.says || (err != nil) != (test.lost > 0) {
			t.Errorf("%+v: %q, %v", test, looks, err)
		}
		near(t, "the last room's awake seconds", counts[95].Usage.AwakeSeconds, 60)
	}
}

func TestARoomThatNoSampleHitIsCounted(t *testing.T) {
	platform, account := open(t)
	platform.Sample(10)
	rooms := playRooms(platform, 1, time.Minute, standin.Ticking)
	quiet := standin.Room{Name: "quiet", Start: rooms[0].Joined, Length: 10 * time.Second, Activity: standin.TurnBased}
	platform.AddRoom(quiet)
	rooms = append(rooms, Room{ObjectID: quiet.ObjectID(), Joined: quiet.Start, Left: quiet.Start.Add(quiet.Length)})
	counts, err := account.Settle(t.Context(), "game", rooms, estimator.ListPrices())
	failsWith(t, err, "")
	near(t, "96 messages and 8 closes, in tens", counts[0].Usage.MessagesIn, 100)
	near(t, "the quiet room's messages", counts[1].Usage.MessagesIn, 0)
	near(t, "its sample interval", counts[1].SampleInterval, 10)
}

func TestTwoLooksMayDifferOnlyAsSamplesDo(t *testing.T) {
	before := Count{Usage: estimator.Usage{AwakeSeconds: 60, MessagesIn: 1000}}
	for _, test := range []struct {
		awake, messages, interval float64
		agree                     bool
	}{
		{60 + 1e-9, 1000, 0, true}, {60, 1001, 0, false}, {60, 1100, 10, true}, {60, 2000, 10, false}, {61, 1000, 10, false},
	} {
		now := Count{Usage: estimator.Usage{AwakeSeconds: test.awake, MessagesIn: test.messages}, SampleInterval: test.interval}
		if now.agreesWith(before) != test.agree {
			t.Errorf("%+v", test)
		}
	}
}

func TestOneSampledAlarmIsNotALoop(t *testing.T) {
	platform, account := open(t)
	room := played(platform, true)
	addRow(platform, standin.Invocations, "alarm", time.Now(), map[string]float64{"requests": 10, "sampleInterval": 10})
	near(t, "alarms", settle(t, account, room, estimator.ListPrices()).Objects[0].AlarmsAlone(room), 1)
}

func TestHibernatedSocketsThatCountAsNoneDoNotMakeARoomAlone(t *testing.T) {
	platform, account := open(t)
	platform.HideHibernatedSockets()
	room := playRooms(platform, 1, 20*time.Minute, standin.Ticking)[0]
	near(t, "seconds alone", settle(t, account, room, estimator.ListPrices()).AloneSeconds, 0)

	// The room is not told that its players have gone, and goes on sending to them.
	room.Left = room.Joined.Add(time.Minute)
	room.AllowForResets(0)
	near(t, "seconds alone with sockets", settle(t, account, room, estimator.ListPrices()).AloneSeconds, 0)

	platform.AddRoom(standin.Room{
		Name: "room-0", Start: room.Joined.Add(20 * time.Minute), Length: 5 * time.Minute, Activity: standin.Leaking,
	})
	near(t, "seconds alone after them", settle(t, account, room, estimator.ListPrices()).AloneSeconds, 300)
}

func TestAProfileIsOfProductionAndNamesWhatIsNotEnabled(t *testing.T) {
	platform, account := open(t)
	live := standin.Room{Name: "arena", Start: time.Now().Add(-time.Hour), Length: time.Minute, Activity: standin.Ticking}
	preview := live
	preview.Preview = "pr-7"
	platform.AddRoom(preview)
	_, err := account.ActorOf(t.Context(), "game", "", preview.ObjectID())
	failsWith(t, err, "only in previews")

	platform.AddRoom(live)
	actor, err := account.FindActor(t.Context(), "game", "Room", live.Start, func(name string) bool { return name == "arena" })
	if err != nil || actor.NamespaceID != live.NamespaceID() {
		t.Fatalf("%+v, %v", actor, err)
	}
	platform.Grant(standin.Rights{NoProfiling: true})
	_, err = account.Profile(t.Context(), actor, "cpu", time.Second)
	failsWith(t, err, "enabled Worker profiling for the account")
}

func TestAnEditorIsToldOfTheRoleAdmin(t *testing.T) {
	platform, account := open(t)
	platform.Grant(standin.Rights{Workers: standin.Editor})
	bench := account.Bench(Settings{Name: NewName()})
	failsWith(t, bench.Up(t.Context()), "the role Admin for all Workers")
	failsWith(t, bench.Delete(), "")

	platform.AddWorker(bench.Name, time.Now(), tag)
	_, err := account.Down(t.Context(), bench.Name)
	failsWith(t, err, "the role Admin for all Workers")
	if !slices.Contains(platform.Workers(), bench.Name) {
		t.Error("an Editor deleted a Worker")
	}
}
