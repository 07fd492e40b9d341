package scenarios

import "encoding/json"

// Scenario is a scenario file: how players get into a game's rooms, and what they do there.
//
// Text in paths, headers, sends and patterns may hold placeholders. A pattern is a set of
// keys that a JSON message must have, a text in which * stands for anything, or a list of either.
type Scenario struct {
	Name string `json:"name,omitempty" doc:"The name of the result"`
	// Protocol is "websocket", the default, or "tickflare".
	Protocol string `json:"protocol,omitempty" doc:"websocket for any text or binary protocol, or tickflare" enum:"websocket,tickflare"`
	Path     string `json:"path,omitempty" doc:"The path and query of a player's WebSocket, such as /rooms/{room}. Without it, players only make HTTP requests"`
	Bot      string `json:"bot,omitempty" doc:"A JavaScript or TypeScript file that plays, in place of path, the steps and the rules"`

	// Encoding is "json", the default, "msgpack" or "cbor".
	Encoding string `json:"encoding,omitempty" doc:"How binary messages hold their values. Sends, patterns and captures are written as for JSON" enum:"json,msgpack,cbor"`
	Prefix   string `json:"prefix,omitempty" doc:"Goes before each list or set of keys that is sent, such as 42 for Socket.IO"`

	Rooms    int      `json:"rooms,omitempty" doc:"Rooms at a time"`
	Players  int      `json:"players,omitempty" doc:"Players in each room"`
	Duration Duration `json:"duration,omitempty" doc:"The steady window"`
	JoinRate JoinRate `json:"joinRate,omitempty" doc:"Joins over all rooms, such as 200/s, or burst"`
	Stages   []Stage  `json:"stages,omitempty" doc:"How the players in each room rise and fall, in place of players and duration"`

	Compression  *bool             `json:"compression,omitempty" doc:"Offer permessage-deflate, as browsers do (true)"`
	Headers      map[string]string `json:"headers,omitempty" doc:"Headers of every request. Origin defaults to the target's own"`
	Subprotocols []string          `json:"subprotocols,omitempty" doc:"WebSocket subprotocols to offer"`
	Keepalive    *Keepalive        `json:"keepalive,omitempty" doc:"A text that each player sends now and then"`
	Reconnect    bool              `json:"reconnect,omitempty" doc:"Come back after a lost connection"`
	HostFirst    bool              `json:"hostFirst,omitempty" doc:"A room's other players begin only when its first seat is in"`
	Setup        Setup             `json:"setup,omitzero" doc:"HTTP steps before the WebSocket"`
	Mocks        []Mock            `json:"mocks,omitempty" doc:"Answers for the hosts and bindings that a local Worker cannot reach"`

	Script
	Kinds []Kind `json:"groups,omitempty" doc:"Kinds of player, whose results are given apart"`

	Joined   json.RawMessage `json:"joined,omitempty" doc:"The pattern of the message that means: you are in. Without it, the upgrade does"`
	Rejected json.RawMessage `json:"rejected,omitempty" doc:"The pattern of a message that means no"`
	Playing  json.RawMessage `json:"playing,omitempty" doc:"The pattern of the message that means: play has begun. The window opens only then"`
	Until    json.RawMessage `json:"until,omitempty" doc:"The pattern of the message that ends a match, after which the next begins"`
	Reply    *Reply          `json:"reply,omitempty" doc:"How to tell the answer to a send that has no reply of its own"`

	Invariants []Invariant `json:"invariants,omitempty" doc:"Rules that values in the room's messages must keep"`

	KindAt         string  `json:"kindAt,omitempty" doc:"Where a message's kind is, if not at type, t, op, kind, event or action"`
	TickAt         string  `json:"tickAt,omitempty" doc:"Where a message's tick number is"`
	TickRate       float64 `json:"tickRate,omitempty" doc:"The ticks a second that the game means to run"`
	FrameEveryTick bool    `json:"frameEveryTick,omitempty" doc:"Every tick sends every player a frame, so a gap is a stall"`
	Relay          bool    `json:"relay,omitempty" doc:"The room passes messages on to the other players. Each send that holds {stamp} is followed"`

	Tickflare Tickflare `json:"tickflare,omitzero" doc:"Settings of protocol: tickflare"`

	Linger         *Duration `json:"linger,omitempty" doc:"How long a room may stay awake after its last player. Without it, only one that never rests fails"`
	SilenceTimeout Duration  `json:"silenceTimeout,omitempty" doc:"How long the game keeps a silent socket, for soak"`

	Match   *Match            `json:"match,omitempty" doc:"Turns the measured run into a monthly bill"`
	Budgets map[string]string `json:"budgets,omitempty" doc:"Bounds on figures, such as commandMs.p99: '< 150'"`
	// Accept lists the codes of findings that are intended. They stay in the report and out of the verdict.
	Accept []string `json:"accept,omitempty" doc:"Codes of intended findings, which stay out of the verdict"`

	errorAt func(path string, err error) error
	// folder is that of its file, and empty for one that was built in Go.
	folder string
	// lingerFilledIn is set if Linger is the default.
	lingerFilledIn bool
}

// Script is what a player sends.
type Script struct {
	OnOpen  []Step   `json:"onOpen,omitempty" doc:"Steps to take as soon as the socket is open"`
	Rules   []Rule   `json:"rules,omitempty" doc:"Answers to what the room says"`
	Actions []Action `json:"actions,omitempty" doc:"Things to do at a rate"`
	Replay  []Turn   `json:"replay,omitempty" doc:"Steps to take once each, in order, each after the message that it waits for"`
}

// Kind is a group with its own way of playing. Each list that it has replaces the scenario's.
type Kind struct {
	Group
	Script
	Path  string `json:"path,omitempty" doc:"Replaces the scenario's path. With none, the group has no socket"`
	Bot   string `json:"bot,omitempty" doc:"The bot that plays this group, in place of the scenario's bot or steps"`
	Setup []Step `json:"setup,omitempty" under:"player,room,run" doc:"Its player replaces the scenario's setup.player"`
}

// Stage moves the players in each room evenly to a number, starting from the last stage's or from none.
type Stage struct {
	Players int      `json:"players" doc:"Players in each room at its end"`
	Over    Duration `json:"over" doc:"How long it takes. 0 is a spike; the same players again is a hold"`
}

// Keepalive is a text sent at an interval. It is not counted as a command.
type Keepalive struct {
	Send  json.RawMessage `json:"send" doc:"The message"`
	Every Duration        `json:"every" doc:"The interval"`
}

// Setup is what happens over HTTP before a player connects.
type Setup struct {
	Run    []RunStep `json:"run,omitempty" doc:"Once, before any room, and in no bill. Every player can use its captures"`
	Room   []Step    `json:"room,omitempty" doc:"Once for each room, by its first player. Every player can use its captures"`
	Player []Step    `json:"player,omitempty" doc:"Once for each player"`
}

// RunStep is a step that is taken once in a run: an HTTP request, the naming of values, or SQL for a local D1 database.
type RunStep struct {
	SQL     string `json:"sql,omitempty" doc:"A file of SQL, or a folder of them, beside the scenario or in the project"`
	Binding string `json:"binding,omitempty" doc:"The D1 database for sql, if the project has several"`
	Step
}

// Step is one message, one HTTP request, or the naming of values.
type Step struct {
	Send    json.RawMessage `json:"send,omitempty" doc:"A text, or a value to send as JSON. With tickflare, a command's data"`
	SendHex string          `json:"sendHex,omitempty" doc:"A binary message, in hexadecimal"`
	Prefix  string          `json:"prefix,omitempty" doc:"Goes before this send's JSON, in place of the scenario's prefix"`
	Reply   *Reply          `json:"reply,omitempty" doc:"How to tell this send's answer"`

	Get     string            `json:"get,omitempty" doc:"The path of a GET request"`
	Post    string            `json:"post,omitempty" doc:"The path of a POST request"`
	Put     string            `json:"put,omitempty" doc:"The path of a PUT request"`
	Patch   string            `json:"patch,omitempty" doc:"The path of a PATCH request"`
	Delete  string            `json:"delete,omitempty" doc:"The path of a DELETE request"`
	Headers map[string]string `json:"headers,omitempty" doc:"More headers for the request"`
	JSON    json.RawMessage   `json:"json,omitempty" doc:"The request's body, as JSON"`
	Form    map[string]string `json:"form,omitempty" doc:"The request's body, as a form"`
	Body    string            `json:"body,omitempty" empty:"ok" doc:"The request's body, as text"`

	// Capture reads from the response of a request, and otherwise from the message that a rule matched.
	Capture map[string]string          `json:"capture,omitempty" doc:"Names for values, each with its place: a JSON path, . for everything, header:NAME, regex:PATTERN, or header:NAME regex:PATTERN"`
	Set     map[string]json.RawMessage `json:"set,omitempty" doc:"Names for values that are made here, such as a random code"`
}

// Reply says which message answers a send.
type Reply struct {
	IDAt string          `json:"idAt,omitempty" doc:"Where the answer repeats the send's {id}"`
	When json.RawMessage `json:"when,omitempty" doc:"The answer's pattern, for games that echo no id"`
}

// Rule answers a message. It has at most one send waiting, which uses the newest message that matched.
type Rule struct {
	When    json.RawMessage `json:"when" doc:"The pattern of the message to answer"`
	After   Delay           `json:"after,omitzero" doc:"Thinking time, such as 500ms or 1s..3s"`
	OncePer string          `json:"oncePer,omitempty" doc:"Answer once for each value at this path of the message"`
	Share   bool            `json:"share,omitempty" doc:"Give the first seat's captures to its whole room, whose other players wait for them"`
	Step
}

// Turn is one step of a replay.
type Turn struct {
	When  json.RawMessage `json:"when,omitempty" doc:"The pattern of the message to wait for, after the one that the step before waited for"`
	Times int             `json:"times,omitempty" doc:"How many such messages to wait for (1)"`
	After Delay           `json:"after,omitzero" doc:"Thinking time, from that message and from the step before"`
	Step
}

// Action is done at a rate by each player, through the steady window. It is one step, or a choice of steps.
type Action struct {
	Rate   Rate `json:"rate" doc:"For each player, such as 2/s or 12/m"`
	Random bool `json:"random,omitempty" doc:"Make the gaps random instead of even"`
	Step
	OneOf   []Choice `json:"oneOf,omitempty" doc:"Steps to choose from by weight"`
	InOrder []Step   `json:"inOrder,omitempty" doc:"Steps to take in turn"`
}

// Choice is a step with a weight.
type Choice struct {
	Weight *float64 `json:"weight,omitempty" doc:"How often it is chosen, against the others (1)"`
	Step
}

// Tickflare holds what only that protocol has.
type Tickflare struct {
	// Mode matters only for lockstep: the room itself says whether it ticks.
	Mode      string `json:"mode,omitempty" doc:"With lockstep, a send is an input, and players send hashes and keep the turn clock" enum:"event,sync,lockstep"`
	SecretEnv string `json:"secretEnv,omitempty" doc:"The environment variable with the secret that signs join tokens"`
	Queue     string `json:"queue,omitempty" doc:"The matchmaking queue that gives each player its room"`
	Version   int    `json:"version,omitempty" doc:"The protocol version, 1 to 3 (3)"`
	Binary    bool   `json:"binary,omitempty" doc:"Ask for binary patches"`
	// TurnsPerSecond must be given, since a room does not tell its own.
	TurnsPerSecond float64 `json:"turnsPerSecond,omitempty" doc:"The turns a second of a lockstep room whose players keep the clock (10)"`
}

// Match is how much the game is played.
type Match struct {
	Length Duration `json:"length,omitempty" doc:"How long a match lasts. A game with until needs none"`
	PerDay float64  `json:"perDay" doc:"Matches a day"`
}
