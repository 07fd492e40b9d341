package infer

import "strings"

// WayIn is one way to read how the players got in.
type WayIn int

// The ways in, from the likeliest.
const (
	plainNames WayIn = iota
	// shapedNames makes names and ids of the recorded form, for a game that checks it.
	shapedNames
	// fixedRoom keeps a word in the path that only looked like a room's name.
	fixedRoom
	// credentialsGiven takes no token for one that a client made up, and keeps the recorded accounts and cookies.
	credentialsGiven
	everyRequest
	// WaysIn is how many there are.
	WaysIn
)

// Moves is one way to read what the players did.
type Moves int

// The readings of moves, from the most general.
const (
	generalised Moves = iota
	// unguessed replays the moves that would otherwise be random.
	unguessed
	replayedExactly
	// replayedByPlace plays the card at the recorded place in the hand, and not the recorded card.
	replayedByPlace
	// ReadingsOfMoves is how many there are.
	ReadingsOfMoves
)

// Choice is one way to read a recording. The zero value is the likeliest.
type Choice struct {
	WayIn WayIn
	Moves Moves
}

// Draft is a scenario file.
type Draft struct {
	Text string
	// Env has the recorded value of each {env NAME} in it, which must not be saved or shown.
	Env   map[string]string
	Notes []string
	// Replayed counts the steps of its replays.
	Replayed int
	// Random is set if some move has a random value.
	Random bool
}

// role is how one seat plays.
type role struct {
	path                                  string
	setup, onOpen, rules, actions, replay []node
}

// reading is a recording, as one Choice reads it.
type reading struct {
	*Recording
	choice Choice

	variables map[*player][]*variable
	bound     map[binding]*variable
	// constants holds the values that were sent before anything had explained them.
	constants  map[string]bool
	env        map[string]string
	keepings   []keeping
	conditions map[*message]map[string]condition
	// noise holds the kinds of message whose number depends on time.
	noise map[string]bool

	roles                            []role
	roomSetup                        []node
	keepalive, subprotocols, cookies node
	hostFirst, guessed, hasAccounts  bool
	notes                            []string
}

// read goes as far as the variables.
func (r *Recording) read(choice Choice) *reading {
	made := &reading{
		Recording: r, choice: choice, roles: make([]role, len(r.players)),
		variables: map[*player][]*variable{}, bound: map[binding]*variable{}, constants: map[string]bool{},
		env: map[string]string{}, conditions: map[*message]map[string]condition{}, noise: map[string]bool{},
	}
	made.findOrigins()
	return made
}

// Read writes a scenario with a name.
func (r *Recording) Read(choice Choice, name string) Draft {
	made := r.read(choice)
	made.findMoves()
	made.findWayIn()
	return made.draft(made.write(name))
}

func (r *reading) draft(text string) Draft {
	draft := Draft{Text: text, Env: map[string]string{}, Notes: r.notes, Random: r.guessed}
	for _, role := range r.roles {
		draft.Replayed += len(role.replay)
	}
	for name, value := range r.env {
		if mentions(text, "env "+name) || strings.Contains(text, "process.env."+name) {
			draft.Env[name] = value
		}
	}
	return draft
}
