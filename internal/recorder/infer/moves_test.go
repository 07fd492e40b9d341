package infer

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// sketch is a tape that is made by hand. Each event comes a moment after the one before.
type sketch struct {
	*testing.T
	tape.Tape
	at time.Duration
}

func (s *sketch) add(event tape.Event) {
	s.at += 5 * time.Millisecond
	event.At = time.Unix(1_700_000_000, 0).Add(s.at)
	event.Answered = event.At.Add(time.Millisecond)
	if err := s.Add(event); err != nil {
		s.Fatal(err)
	}
}

func (s *sketch) pause(millis int) { s.at += time.Duration(millis) * time.Millisecond }

func (s *sketch) address(path string) *url.URL {
	parsed, err := url.Parse("http://localhost" + path)
	if err != nil {
		s.Fatal(err)
	}
	return parsed
}

func (s *sketch) call(player int, method, path, body, answer string) {
	s.add(tape.Event{
		Kind: tape.Request, Player: player, Method: method, URL: s.address(path), Data: []byte(body),
		Status: http.StatusOK, Answer: []byte(answer),
	})
}

func (s *sketch) open(player int, path string) {
	s.add(tape.Event{
		Kind: tape.Open, Player: player, Method: http.MethodGet, URL: s.address(path),
		Status: http.StatusSwitchingProtocols,
	})
}

func (s *sketch) send(player int, message string, values ...any) {
	s.add(tape.Event{Kind: tape.Send, Player: player, Data: fmt.Appendf(nil, message, values...)})
}

func (s *sketch) tell(player int, message string, values ...any) {
	s.add(tape.Event{Kind: tape.Receive, Player: player, Data: fmt.Appendf(nil, message, values...)})
}

func (s *sketch) tellBoth(message string, values ...any) {
	s.tell(0, message, values...)
	s.tell(1, message, values...)
}

// seated has two players in a room, each of whom has been told its number.
func seated(t *testing.T) *sketch {
	t.Helper()
	s := &sketch{T: t}
	for player := range 2 {
		s.open(player, "/rooms/K7QX/ws")
		s.tell(player, `{"type":"welcome","you":%d}`, player)
		s.pause(400)
	}
	return s
}

func (s *sketch) study() *Recording {
	s.Helper()
	studied, err := Study(&s.Tape)
	if err != nil {
		s.Fatal(err)
	}
	return studied
}

func (s *sketch) written() string { return s.study().Read(Choice{}, "game").Text }

// expect fails unless a scenario has each of some parts, and lacks each that begins with "!".
func (s *sketch) expect(written string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		plain, isUnwanted := strings.CutPrefix(part, "!")
		if strings.Contains(written, plain) == isUnwanted {
			s.Errorf("want %s in:\n%s", part, written)
		}
	}
}

func TestAStartThatCameAfterTheGuestsWaitsForThem(t *testing.T) {
	s := &sketch{T: t}
	s.call(0, "POST", "/create", `{"name":"Ann"}`, `{"code":"K7QX"}`)
	for range 12 {
		s.call(0, "GET", "/games/K7QX", "", `{"status":"lobby"}`)
	}
	s.call(1, "POST", "/join", `{"name":"Ben","code":"K7QX"}`, `{"ok":true}`)
	s.pause(2000)
	s.call(0, "POST", "/games/K7QX/start", "", `{"ok":true}`)
	s.open(0, "/games/K7QX/ws")
	s.open(1, "/games/K7QX/ws")
	s.tellBoth(`{"type":"state"}`)
	s.expect(s.written(), `replay:`+"\n"+`      - {after: 2s, post: "/games/{code}/start"}`)
	s.expect(strings.Join(s.study().Notes, "\n"), "GET /games/* 12 times")
}

// cardGame has turns with a phase called "draw", a big table before the hands, and offers, some declined twice.
func cardGame(t *testing.T) *sketch {
	t.Helper()
	s := seated(t)
	var counts []string
	for i := range 2 * mostLeaves {
		counts = append(counts, fmt.Sprintf(`"%d":1`, i))
	}
	state := func(phase string, turn, round int, offer string) {
		s.tellBoth(`{"type":"state","phase":%q,"turn":%d,"offer":%s,"counts":{%s},`+
			`"hand":[{"id":"c-%d0"},{"id":"c-%[5]d1"}]}`, phase, turn, offer, strings.Join(counts, ","), 10+round)
		s.pause(700 + round*round*20)
	}
	s.send(0, `{"type":"start"}`)
	for round := range 8 {
		turn := round % 2
		state("draw", turn, round, "null")
		s.send(turn, `{"type":"take"}`)
		state("discard", turn, round, "null")
		s.send(turn, `{"type":"discard","cardId":"c-%d%d"}`, 10+round, round/2%2)
		state("offer", turn, round, fmt.Sprintf(`{"player":%d}`, 1-turn))
		s.send(1-turn, `{"type":"decline"}`)
		state("dealing", turn, round, "null")
		if round%3 == 0 {
			s.send(1-turn, `{"type":"decline"}`)
		}
		s.pause(600)
	}
	state("win", 0, 0, "null")
	return s
}

func TestACardGameBecomesRulesThatPlayToItsRealEnd(t *testing.T) {
	s := cardGame(t)
	s.expect(s.written(), "until: {type: state, phase: win}", `cardId: "{pick msg.hand.#.id}"`,
		`offer: {player: "{`, "!actions:")
}

func drawing(t *testing.T) *sketch {
	t.Helper()
	s := seated(t)
	s.AddCode([]byte("followingUserId"))
	for clock := range 16 {
		for player := range 2 {
			s.send(player, `{"type":"push","clock":%d,"followingUserId":null,"diff":{"shape:x9Kq2Lm%d%dZt":{"x":%d}}}`,
				clock, player, clock/4, clock*7)
			s.tell(player, `{"type":"data","data":[%s{"clock":%d}]}`, strings.Repeat(`{"other":1},`, clock%2), clock)
		}
		s.pause(50 + clock%3*150)
	}
	return s
}

func TestAStreamOfEditsGoesRoundWithFreshIDs(t *testing.T) {
	s := drawing(t)
	s.expect(s.written(), "inOrder:", `set: {shapeId2: "{hex 11}"}`, `"shape:{shapeId2}"`,
		`reply: {when: {data: [{clock: "{id}"}]}}`, "!x9Kq2Lm", "!replay:", "!groups:")
}

func TestAReplayThatStopsIsNoProof(t *testing.T) {
	s := drawing(t)
	studied := s.study()
	draft := studied.Read(Choice{Moves: replayedExactly}, "game")
	events := s.Events()
	if got := studied.Shortfall(draft, tape.Play{Events: events}); got != "" {
		t.Errorf("the whole recording fell short: %s", got)
	}
	s.expect(studied.Shortfall(draft, tape.Play{Events: events[:24]}),
		"stopped after 10 moves, where the recording had 32")
}

func TestARefusedRandomMoveIsMadeAgainAnywhereOnTheBoard(t *testing.T) {
	const taken = `{"type":"error","message":"Taken"}`
	s := seated(t)
	for move := range 11 {
		for player := range 2 {
			s.tell(player, `{"type":"state","yourTurn":%t,"over":%t,"board":[0,0,0,0,0,0,0,0,0]}`,
				player == move%2, move == 10)
		}
		s.pause(500)
		if move == 0 {
			s.pause(9000)
		}
		if move < 10 {
			s.send(move%2, `{"type":"move","cell":%d}`, 2+move%5)
		}
	}
	studied := s.study()
	// The one long pause is left out of the thinking time.
	s.expect(s.written(), `cell: "{int 2 6}"`, "after: 510ms\n", "!accept")
	retrying := studied.Retrying(taken)
	s.expect(retrying.Read(Choice{}, "game").Text,
		"when: {type: error, message: Taken}", `cell: "{int 0 8}"`, "accept:")

	for refusal, isRetried := range map[string]bool{taken: true, `{"type":"error","message":"Not your turn"}`: false} {
		play := &sketch{T: t}
		play.send(0, `{"type":"move","cell":1}`)
		play.tell(0, "%s", refusal)
		play.send(0, `{"type":"move","cell":2}`)
		play.tell(0, `{"type":"state","over":true}`)
		played := tape.Play{Events: play.Events(), Ended: true}
		if got := studied.Compare(played); got.Refusal != refusal || got.Difference == "" {
			t.Errorf("with no retry, %s gave %+v", refusal, got)
		}
		if got := retrying.Compare(played); (got.Difference == "" && got.Retried == 1) != isRetried {
			t.Errorf("with a retry, %s gave %+v", refusal, got)
		}
	}
}

func TestAJoinWithNoKeysSendsThePlayersOwnName(t *testing.T) {
	s := &sketch{T: t}
	for player, name := range []string{"Ann", "Ben"} {
		s.open(player, "/rooms/K7QX/ws")
		s.tell(player, `[{"type":1},"connected"]`)
		s.pause(1500)
		s.send(player, `[{"type":1,"nickname":2},"join",%q]`, name)
		s.tell(player, `[{"type":1},"connected"]`)
	}
	s.expect(s.written(), `send: [{type: 1, nickname: 2}, join, "{player}"]`, "oncePer:", "!Ann", "!Ben")
}

func TestAnIDThatOthersVoteForIsStillThePlayersOwn(t *testing.T) {
	ids := []string{"760df238-5872-4e87-a83e-1c2bfd6210db", "48364dc8-182f-45e1-a151-dcd13d6007bc"}
	s := &sketch{T: t}
	for player, id := range ids {
		s.open(player, "/rooms/K7QX/ws?playerId="+id)
	}
	s.tellBoth(`{"type":"voting","players":[{"id":%q},{"id":%q}]}`, ids[0], ids[1])
	s.pause(1000)
	s.send(0, `{"type":"vote","targetId":%q}`, ids[1])
	s.send(1, `{"type":"vote","targetId":%q}`, ids[0])
	s.expect(s.written(), "{uuid}", "!{env", "!"+ids[0], "!"+ids[1])
}

func TestAPlayerWhoseEveryPollWasRefusedIsStillRead(t *testing.T) {
	s := &sketch{T: t}
	for range 4 {
		s.call(0, "GET", "/state?room=K7QX", "", `{"ok":true}`)
		s.call(1, "GET", "/state?room=K7QX", "", `{"error":"Who?"}`)
		s.pause(1000)
	}
	s.expect(s.written(), "players: 2", "rejected:")
}
